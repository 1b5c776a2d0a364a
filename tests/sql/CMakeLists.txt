# RIGHT and FULL joins came with SQLite 3.39.
pkg_check_modules(REFERENCE_SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.39)
px_add_tests(pxengine PkgConfig::REFERENCE_SQLITE)
