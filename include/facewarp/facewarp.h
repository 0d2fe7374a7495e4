/* libfacewarp: read a mesh, deform it or give it expressions, and write it back. This header brings in all the others.
 *
 * Rules for every function:
 * - Points are x y z doubles, end to end, finite and within ±1e30. Indices start at 0 and follow the file's order.
 * - A function that takes a session and returns false or NULL has set that session's error, and what it was to fill
 *   in is unspecified. With a NULL session it just fails.
 * - Arrays and strings are read during the call only.
 * - A struct that begins with `size` must come from its fw_*_defaults function, which records that size so that later
 *   releases can add fields at the end. NULL in place of options means the defaults.
 * - Choices are names as the HTTP API spells them, in any letter case.
 * - Freeing NULL does nothing, and handles may be freed in any order. */
#ifndef FACEWARP_FACEWARP_H
#define FACEWARP_FACEWARP_H

#include "facewarp/animate.h"
#include "facewarp/blend.h"
#include "facewarp/error.h"
#include "facewarp/landmarks.h"
#include "facewarp/model.h"
#include "facewarp/preview.h"
#include "facewarp/refit.h"
#include "facewarp/result.h"
#include "facewarp/rig.h"
#include "facewarp/session.h"
#include "facewarp/shapes.h"
#include "facewarp/transfer.h"
#include "facewarp/version.h"
#include "facewarp/warp.h"
#include "facewarp/wrap.h"

#endif
