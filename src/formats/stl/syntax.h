/* STL's layout, as its reader and its writers see it. */
#ifndef FW_FORMATS_STL_SYNTAX_H
#define FW_FORMATS_STL_SYNTAX_H

#include "base/util.h"

/* A binary file is a header, a count, and for each facet a normal, three vertices and two attribute bytes. */
enum {
    STL_HEADER_SIZE = 80,
    STL_FIRST_FACET = 84,
    STL_VECTOR_SIZE = 12,
    STL_ATTRIBUTE_OFFSET = 48,
    STL_FACET_SIZE = 50
};

/* Where a text facet's numbers start. A text file's layout is an array of these, and a binary file has none. */
typedef struct stl_text_facet {
    const char *normal; /* NULL if it gives none */
    const char *vertices[3];
} stl_text_facet;

#endif
