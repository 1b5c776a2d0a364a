file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(pxworkloads STATIC ${sources})
target_include_directories(pxworkloads PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(pxworkloads PUBLIC pxengine)
target_compile_definitions(pxworkloads PRIVATE
  PX_BUILD="${CMAKE_BUILD_TYPE}, ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
