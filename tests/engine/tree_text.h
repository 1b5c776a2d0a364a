/*
 * tree_text.h - a syntax tree as one line of text, for tests to compare. The caller frees it.
 */
#pragma once

#include "sql/ast.h"

char *expression_text(const PxAstExpression *expression);
char *query_text(const PxAstQuery *query);
