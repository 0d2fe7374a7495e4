"""The built-in template of `facewarp rig`: an average adult's head with Apple's 52 ARKit shapes.

It is modelled in centimetres, with +y up, the face towards +z and its own left at +x. Only the left half and the left
shapes are modelled; the right ones are their mirror images.
"""
