/* What the target of a transfer cannot do, or does badly. */
#ifndef FW_TRANSFER_TROUBLE_H
#define FW_TRANSFER_TROUBLE_H

typedef enum fw_trouble {
    FW_TROUBLE_SEALED,   /* the shape opens something that the target has skin across */
    FW_TROUBLE_SHUT,     /* it closes something that is closed already */
    FW_TROUBLE_OPEN_LID, /* it shuts the source's eye, and not the target's */
    FW_TROUBLE_EYEBALL,  /* an eyeball comes through its lid */
    FW_TROUBLE_TEETH,    /* teeth come through a cheek or the chin */
    FW_TROUBLE_FOLDED,   /* left to the caller, who has all the triangles */
    FW_TROUBLE_COUNT
} fw_trouble;

#endif
