pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw>=6.1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(pxtui STATIC ${sources})
target_compile_definitions(pxtui PRIVATE NCURSES_WIDECHAR=1 NCURSES_NOMACROS)
target_link_libraries(pxtui PUBLIC pxreports PRIVATE PkgConfig::NCURSES)
