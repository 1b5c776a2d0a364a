pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(pxengine STATIC ${sources})
target_include_directories(pxengine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pxengine PUBLIC PkgConfig::GLIB PkgConfig::JANSSON Threads::Threads m
                      PRIVATE PkgConfig::XXHASH)

# At -O2 GCC vectorises only loops whose trip count it knows, and no kernel's is known.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT PX_SANITIZE)
  target_compile_options(pxengine PRIVATE -O3)
endif()
