/*
 * units.h - compiling whole units, for the library. The caller holds the library's lock.
 */
#pragma once

#include "plsql/compile/compiler.h"
#include "plsql/program.h"

/* Sets the unit's symbol. Returns the tree, or NULL with the compiler's error. */
const PxPlDeclaration *px_pl_compile_heading(PxCompiler *compiler, const char *text);

/* Then the rest. `body` is a package body's text, or NULL. */
void px_pl_compile_rest(PxCompiler *compiler, const PxPlDeclaration *heading, const char *body);

const PxPlCode *px_pl_compile_block(PxCompiler *compiler, const PxPlDeclaration *block);
