// Keeps the face that is shown in step with the state.
import { ApiError, previewPositions, type Reply } from '../../core/api';
import type { Latest } from '../../core/latest';
import type { Shell } from '../../core/mode';
import { citedIn } from '../../core/wording';
import { jobOf, type DeformState, type Width } from './state';

export interface Face {
  readonly state: DeformState;
  /** Null when the mesh is at rest, or the server refused the state. */
  readonly positions: Float32Array | null;
  /** The width that the server used, if the kernel has one. */
  readonly width: Width | null;
  /** The ids of the landmarks that a warning or the refusal is about. */
  readonly doubtful: readonly number[];
}

interface Outcome {
  readonly state: DeformState;
  readonly reply?: Reply;
  readonly positions?: Float32Array;
  readonly refusal?: ApiError;
}

function reportedWidth(reply?: Reply): Width | null {
  const { c, layers } = reply?.report.settings ?? {};
  return typeof c === 'number'
    ? { c, layers: typeof layers === 'number' ? layers : null, isHeld: true }
    : null;
}

export class Preview {
  private wanted: DeformState | null = null;
  private shown: Face | null = null;
  private waiting: ((face: Face) => void)[] = [];
  private readonly latest: Latest<Outcome>;

  constructor(
    private readonly shell: Shell,
    private readonly onFace: (face: Face) => void,
  ) {
    this.latest = shell.follow<Outcome>('Deforming', this.show.bind(this), (error) => {
      if (this.wanted && error instanceof ApiError && !error.isPassing)
        this.show({ state: this.wanted, refusal: error });
    });
  }

  /** The face on show, which may lag behind the state but is always of its mesh. */
  get face(): Face | null {
    return this.shown;
  }

  follow(state: DeformState): void {
    if (state === this.wanted) return;
    if (state.model !== this.wanted?.model || state.landmarks.length === 0) {
      this.latest.clear();
      this.shown = null;
    }
    this.wanted = state;
    if (state.landmarks.length === 0) this.show({ state });
    else this.latest.request(async () => ({ state, ...(await previewPositions(jobOf(state))) }));
  }

  /** Calls back once the face on show is that of the newest state: at once, if it is already. */
  whenCurrent(callback: (face: Face) => void): void {
    if (this.shown && this.shown.state === this.wanted) callback(this.shown);
    else this.waiting.push(callback);
  }

  /** Says that the newest state looks like the face on show, so that nobody need wait for its reply. */
  keepFace(): void {
    if (this.shown && this.wanted) this.shown = { ...this.shown, state: this.wanted };
  }

  private show({ state, reply, positions, refusal }: Outcome): void {
    const cited = citedIn(refusal ? [refusal] : (reply?.report.warnings ?? []), 'landmarks');
    const doubtful = cited.flatMap((index) => state.landmarks[index]?.id ?? []);
    this.shown = { state, positions: positions ?? null, width: reportedWidth(reply), doubtful };
    this.shell.showReply(reply ?? null);
    this.onFace(this.shown);
    for (const callback of this.waiting.splice(0)) this.whenCurrent(callback);
  }
}
