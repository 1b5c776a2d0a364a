px_add_tests(pxworkloads)
