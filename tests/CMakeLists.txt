pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Makes a cmocka program and a CTest case of each test_*.c in the calling folder. The folder's
# other C files are shared by them all. The arguments are the libraries to link.
function(px_add_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  file(GLOB support CONFIGURE_DEPENDS *.c)
  list(FILTER support EXCLUDE REGEX "/test_[^/]*$")

  add_library(${folder}_testing INTERFACE)
  target_link_libraries(${folder}_testing INTERFACE ${ARGN} PkgConfig::CMOCKA)
  target_include_directories(${folder}_testing INTERFACE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${folder}_testing INTERFACE
    PX_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    PX_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared"
    PX_PROGRAM="${PROJECT_BINARY_DIR}/pxbench")
  set(libraries ${folder}_testing)
  if(support)
    add_library(${folder}_support STATIC ${support})
    target_link_libraries(${folder}_support PUBLIC ${folder}_testing)
    set(libraries ${folder}_support)
  endif()

  foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${libraries})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT G_SLICE=always-malloc)
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
