px_add_tests(pxtui)
add_dependencies(test_tui_screens pxbench)
add_dependencies(test_tui_terminal pxbench)
