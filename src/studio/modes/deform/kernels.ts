// The API's kernels, as the panel offers them.
export const KERNELS = {
  auto: {
    label: 'Automatic',
    hasWidth: true,
    about: 'Along the surface where the mesh allows it, otherwise layered.',
  },
  surface: {
    label: 'Surface',
    hasWidth: true,
    about: 'Spreads along the skin, so lips and eyelids can part.',
  },
  layered: {
    label: 'Layered',
    hasWidth: true,
    about: 'Broad and fine motion at once. Suits unevenly spaced landmarks.',
  },
  gaussian: {
    label: 'Gaussian',
    hasWidth: true,
    about: 'A soft bump at each landmark. Overshoots when it is wide.',
  },
  wendland: { label: 'Wendland', hasWidth: true, about: 'Nothing moves further than c from a landmark.' },
  multiquadric: { label: 'Multiquadric', hasWidth: true, about: 'Smooth, and reaches the whole mesh.' },
  inverse_multiquadric: {
    label: 'Inverse multiquadric',
    hasWidth: true,
    about: 'Smooth, and fades slowly with distance.',
  },
  linear: { label: 'Linear', hasWidth: false, about: 'Pointed at the landmarks. Moves the whole mesh.' },
  thin_plate: { label: 'Thin plate', hasWidth: false, about: 'Bends the whole mesh like a sheet of metal.' },
  cubic: {
    label: 'Cubic',
    hasWidth: false,
    about: 'Very smooth. Swings the whole mesh, most of all far away.',
  },
} as const;

export type Kernel = keyof typeof KERNELS;

export function isKernel(name: unknown): name is Kernel {
  return typeof name === 'string' && Object.hasOwn(KERNELS, name);
}
