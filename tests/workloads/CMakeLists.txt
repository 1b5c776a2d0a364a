px_add_tests(pxworkloads)
add_dependencies(test_sizing pxbench)
