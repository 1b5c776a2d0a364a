px_add_tests(pxengine)
