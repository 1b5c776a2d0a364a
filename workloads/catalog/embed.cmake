# Writes the workloads and suites in FOLDER as the C table that catalog.h declares, to OUTPUT.
file(GLOB files RELATIVE ${FOLDER} ${FOLDER}/*.sql ${FOLDER}/*.suite)

set(rows "")
foreach(file ${files})
  get_filename_component(name ${file} NAME_WLE)
  string(REGEX MATCH "\\.suite$" suffix ${file})
  set(is_suite false)
  if(suffix)
    set(is_suite true)
  endif()
  file(READ ${FOLDER}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${bytes}")
  string(APPEND rows "    { \"${name}\", ${is_suite}, \"${text}\" },\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"workloads/catalog/catalog.h\"\n\n"
                     "const PxCatalogFile px_catalog_files[] = {\n${rows}    { 0 },\n};\n")
