// The studio's own short performance: the character wakes, looks about, is surprised, says hello and winks.

/** Shapes, their weight, and the seconds at which they start, are full, start to fade and are gone. */
type Beat = readonly [shapes: string, weight: number, start: number, full: number, held: number, end: number];

const SECONDS = 12;
const RATE = 30;

const blink = (at: number): Beat => ['eyeBlink*', 1, at, at + 0.1, at + 0.14, at + 0.32];
const sound = (viseme: string, weight: number, at: number, length: number): Beat => [
  `viseme_${viseme}`,
  weight,
  at - 0.09,
  at,
  at + length,
  at + length + 0.11,
];

/** A star stands for both Left and Right. */
const BEATS: readonly Beat[] = [
  blink(0.3),
  ['eyeLookOutLeft eyeLookInRight', 0.7, 0.7, 0.85, 1.3, 1.45],
  ['eyeLookInLeft eyeLookOutRight', 0.7, 1.35, 1.5, 2, 2.2],
  ['browDown* eyeSquint*', 0.6, 1, 1.4, 2.1, 2.4],
  ['mouthRight mouthPress*', 0.4, 1.3, 1.6, 2, 2.4],
  blink(2.1),
  ['browInnerUp browOuterUp* eyeWide*', 0.9, 2.5, 2.7, 3.3, 3.8],
  ['jawOpen', 0.45, 2.55, 2.8, 3.2, 3.7],
  ['mouthFunnel', 0.3, 2.55, 2.8, 3.2, 3.6],
  ['mouthSmile*', 0.85, 3.4, 3.9, 4.6, 5.1],
  ['cheekSquint* eyeSquint* mouthUpperUp* mouthLowerDown*', 0.35, 3.5, 4, 4.6, 5],
  blink(4.7),
  sound('E', 0.8, 5.2, 0.08),
  sound('nn', 0.7, 5.4, 0.04),
  sound('O', 0.9, 5.6, 0.2),
  sound('U', 0.7, 5.9, 0.06),
  sound('TH', 0.8, 6.2, 0.04),
  sound('aa', 0.7, 6.4, 0.18),
  sound('RR', 0.6, 6.7, 0.08),
  ['browInnerUp browOuterUp*', 0.45, 5.3, 5.6, 6, 6.6],
  blink(6.9),
  ['cheekPuff', 0.9, 7.2, 7.5, 7.9, 8.2],
  ['mouthPucker', 0.9, 7.9, 8.2, 8.5, 8.9],
  ['mouthFrown* browInnerUp mouthShrugLower', 0.7, 8.7, 9, 9.4, 9.8],
  ['eyeLookDown*', 0.5, 8.8, 9, 9.4, 9.6],
  ['mouthSmile*', 0.55, 9.6, 10, 11.2, 11.9],
  ['mouthSmileLeft cheekSquintLeft', 0.4, 10.1, 10.3, 10.8, 11.2],
  ['eyeBlinkLeft', 1, 10.2, 10.35, 10.7, 10.95],
];

function shapesOf([shapes]: Beat): string[] {
  return shapes
    .split(' ')
    .flatMap((name) =>
      name.endsWith('*') ? ['Left', 'Right'].map((side) => name.replace('*', side)) : name,
    );
}

function weightAt([, weight, start, full, held, end]: Beat, time: number): number {
  const share = Math.max(0, Math.min(1, (time - start) / (full - start), (end - time) / (end - held)));
  return weight * share * share * (3 - 2 * share);
}

export const PERFORMED_SHAPES = [...new Set(BEATS.flatMap(shapesOf))];

/** As a table like any other take, so that the server matches its names to the character's. */
export function performanceFile(): File {
  const columns = PERFORMED_SHAPES.map((name) => BEATS.filter((beat) => shapesOf(beat).includes(name)));
  const rows = Array.from({ length: SECONDS * RATE + 1 }, (_, frame) => {
    const weights = columns.map((beats) =>
      beats.reduce((sum, beat) => sum + weightAt(beat, frame / RATE), 0),
    );
    return [frame / RATE, ...weights].map((value) => value.toFixed(4));
  });
  return new File([[['time', ...PERFORMED_SHAPES], ...rows].join('\n')], 'performance.csv');
}
