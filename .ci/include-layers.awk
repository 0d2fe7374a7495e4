# A file may include from its own layer and from lower ones. Layers of one rank do not know each other.
# The library is for other programs, so no layer includes it.

BEGIN {
    count = split("facewarp;base;numeric;mesh;anatomy formats runtime;attachments;registration;landmarks;" \
        "rbf blend refit preview;transfer;mocap rig wrap;surgery;ops;service library;http;cli", ranks, ";")
    for (i = 1; i <= count; i++) {
        split(ranks[i], names, " ")
        for (j in names)
            rank[names[j]] = i
    }
}

function complain(message) {
    print FILENAME ":" FNR ": " message
    status = 1
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split(FILENAME, folders, "/")
    split($0, included, /["<>\/]/)
    from = folders[2]
    to = included[2]
    if (!(from in rank))
        complain(from " is not a layer in .ci/include-layers.awk")
    else if (!(to in rank)) {
        if ($0 ~ /include[ \t]*"/)
            complain("begin the path with its layer, as in \"base/arena.h\"")
    } else if (to != from && (rank[to] >= rank[from] || to == "library"))
        complain(from " must not include " to)
}

END {
    exit status
}
