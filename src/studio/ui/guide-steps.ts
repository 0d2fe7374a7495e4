/** A landmark that the guide asks for. */
export interface GuideStep {
  /** As in the sample files, where left and right are the person's own. */
  name: string;
  title: string;
  advice: string;
  /** Its place on the drawn face, whose midline is x = 0. */
  at: readonly [number, number];
}

function middle(name: string, title: string, advice: string, y: number): GuideStep {
  return { name, title, advice, at: [0, y] };
}

/** The words give the side as it is seen, since the person's right is the viewer's left. */
function bothSides(name: string, title: string, advice: string, x: number, y: number): GuideStep[] {
  return [
    { name: `${name}_right`, title: `${title}, on the left as you see it`, advice, at: [-x, y] },
    { name: `${name}_left`, title: `${title}, on the right as you see it`, advice, at: [x, y] },
  ];
}

const ESSENTIAL_STEPS = [
  ...bothSides('eye_outer', 'Outer corner of the eye', 'Where the lids meet, towards the ear.', 27, 44),
  ...bothSides('eye_inner', 'Inner corner of the eye', 'Where the lids meet, beside the nose.', 9, 44),
  ...bothSides('mouth_corner', 'Corner of the mouth', 'Where the lips meet.', 15, 78),
  middle('nose_tip', 'Tip of the nose', 'The point that sticks out furthest.', 60),
  middle('nose_bridge', 'Bridge of the nose', 'The dip between the eyes.', 42),
  ...bothSides('nose_wing', 'Wing of the nose', 'The outer edge of the nostril.', 9, 63),
  middle('chin', 'Chin', 'The middle of its front, not underneath.', 95),
  middle('lip_upper_outer', 'Top of the upper lip', 'In the middle, where the lip meets the skin.', 73),
  middle('lip_lower_outer', 'Bottom of the lower lip', 'In the middle, where the lip meets the skin.', 85),
  ...bothSides('brow_middle', 'Middle of the brow', 'On the ridge, straight above the pupil.', 18, 31),
];

export const RELIABLE_PAIRS = ESSENTIAL_STEPS.length;

export const GUIDE_STEPS: readonly GuideStep[] = [
  ...ESSENTIAL_STEPS,
  ...bothSides('lid_upper', 'Upper eyelid', 'The middle of its edge: on the lid, not the eyeball.', 18, 39),
  ...bothSides('lid_lower', 'Lower eyelid', 'The middle of its edge: on the lid, not the eyeball.', 18, 48),
];

/** A landmark's name as words. */
export function spoken(name: string): string {
  return name.replaceAll('_', ' ');
}
