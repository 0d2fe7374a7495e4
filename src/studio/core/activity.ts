let running = 0;

/** Keeps `body[data-idle]` false until all work has settled, and whatever it started in turn. */
export async function track<T>(work: Promise<T>): Promise<T> {
  running++;
  document.body.dataset.idle = 'false';
  try {
    return await work;
  } finally {
    setTimeout(() => {
      if (--running === 0) document.body.dataset.idle = 'true';
    });
  }
}
