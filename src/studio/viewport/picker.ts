import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Triangle, Vector3 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import type { Spot } from '../core/model';
import { SKIN_REACH } from './skin';
import type { Space } from './space';

// Lengths are shares of the model's size.
const MIDLINE_HALF_WIDTH = 0.002;
const MIRROR_REACH = 0.04;
const FACING_AWAY_COST = 0.01;
/** Deep enough that a landmark on the lid behind a lash can be seen and dragged. */
const COVER_DEPTH = 1.2 * SKIN_REACH;
const CLOUD_REACH = 0.012;

function geometryOf(points: Float32Array, triangles: Uint32Array): BufferGeometry {
  return new BufferGeometry()
    .setAttribute('position', new BufferAttribute(points, 3))
    .setIndex(new BufferAttribute(triangles, 1));
}

/** Finds spots on a model, in the scene's space. Its trees are built and refitted on demand. */
export class Picker {
  private readonly rest: Float32Array;
  private restTree: MeshBVH | null = null;
  private movedTree: MeshBVH | null = null;
  private atRest = true;
  private needsRefit = false;

  /** `shown` starts at rest; its owner changes it in place and calls `pointsMoved`. */
  constructor(
    private readonly triangles: Uint32Array,
    private readonly shown: Float32Array,
    private readonly space: Space,
  ) {
    this.rest = shown.slice();
  }

  /** Whether a ray can be cast with no work on a tree first. */
  get isReady(): boolean {
    return this.isCloud || (this.atRest ? this.restTree !== null : !this.needsRefit);
  }

  pointsMoved(atRest: boolean): void {
    this.atRest = atRest;
    this.needsRefit = true;
  }

  pick(ray: Ray): Spot | null {
    if (this.isCloud) {
      return this.cheapestVertex(this.shown, (point) => {
        const miss = ray.distanceToPoint(point);
        // Near the cursor matters most, but the front wins over the back.
        return miss < CLOUD_REACH ? 20 * miss + point.distanceTo(ray.origin) : Infinity;
      });
    }
    const hit = this.treeAsShown().raycastFirst(ray, DoubleSide);
    return typeof hit?.faceIndex === 'number' ? this.spotAt(this.shown, hit.faceIndex, hit.point) : null;
  }

  pointAsShown(spot: Spot): Vector3 {
    return this.pointAt(this.shown, spot);
  }

  isCovered(point: Vector3, eye: Vector3): boolean {
    if (this.isCloud) return false;
    const ray = new Ray(eye, point.clone().sub(eye).normalize());
    const hit = this.treeAsShown().raycastFirst(ray, DoubleSide);
    return hit !== null && hit.distance < eye.distanceTo(point) - COVER_DEPTH;
  }

  nearestSpot(point: Vector3): Spot | null {
    if (this.isCloud) return this.cheapestVertex(this.rest, (other) => other.distanceTo(point));
    const hit = this.treeAtRest().closestPointToPoint(point);
    return hit && this.spotAt(this.rest, hit.faceIndex, hit.point);
  }

  mirrorSpot(spot: Spot): Spot | null {
    const point = this.pointAt(this.rest, spot);
    const image = this.space.mirror(point);
    if (image.distanceTo(point) < 2 * MIDLINE_HALF_WIDTH) return null;
    if (this.isCloud) {
      const twin = this.nearestSpot(image);
      return twin && this.pointAt(this.rest, twin).distanceTo(image) < MIRROR_REACH ? twin : null;
    }
    const facing = this.triangleAt(this.rest, spot.triangle).getNormal(new Vector3());
    return this.nearestFacing(image, facing.setX(-facing.x));
  }

  private get isCloud(): boolean {
    return this.triangles.length === 0;
  }

  /** Closed lips touch but face opposite ways, so facing tells them apart where distance cannot. */
  private nearestFacing(point: Vector3, facing: Vector3): Spot | null {
    const nearest = new Vector3();
    const normal = new Vector3();
    let best: Spot | null = null;
    let lowest = MIRROR_REACH;
    this.treeAtRest().shapecast({
      boundsTraverseOrder: (box) => box.distanceToPoint(point),
      intersectsBounds: (box) => box.distanceToPoint(point) < lowest,
      intersectsTriangle: (triangle, index) => {
        const distance = triangle.closestPointToPoint(point, nearest).distanceTo(point);
        const away = Math.max(0, 0.7 - triangle.getNormal(normal).dot(facing));
        const cost = distance + FACING_AWAY_COST * away;
        if (cost < lowest) {
          lowest = cost;
          best = this.spotAt(this.rest, index, nearest);
        }
        return false;
      },
    });
    return best;
  }

  private treeAtRest(): MeshBVH {
    // An indirect tree leaves the triangles in the API's order.
    this.restTree ??= new MeshBVH(geometryOf(this.rest, this.triangles), { indirect: true });
    return this.restTree;
  }

  private treeAsShown(): MeshBVH {
    if (this.atRest) return this.treeAtRest();
    this.movedTree ??= MeshBVH.deserialize(
      MeshBVH.serialize(this.treeAtRest(), { cloneBuffers: true }),
      geometryOf(this.shown, this.triangles),
      { setIndex: false },
    );
    if (this.needsRefit) this.movedTree.refit();
    this.needsRefit = false;
    return this.movedTree;
  }

  private triangleAt(points: Float32Array, index: number): Triangle {
    const corner = (which: number): Vector3 =>
      new Vector3().fromArray(points, 3 * this.triangles[3 * index + which]);
    return new Triangle(corner(0), corner(1), corner(2));
  }

  private pointAt(points: Float32Array, spot: Spot): Vector3 {
    if (this.isCloud) return new Vector3().fromArray(points, 3 * spot.vertex);
    const { a, b, c } = this.triangleAt(points, spot.triangle);
    const [u, v, w] = spot.barycentric;
    return a.multiplyScalar(u).addScaledVector(b, v).addScaledVector(c, w);
  }

  private spotAt(points: Float32Array, triangle: number, point: Vector3): Spot {
    const corners = this.triangleAt(points, triangle);
    const shares = corners.getBarycoord(point, new Vector3()) ?? new Vector3(1, 0, 0);
    shares.clampScalar(0, 1);
    const barycentric = shares.divideScalar(shares.manhattanLength()).toArray();
    const nearestCorner = barycentric.indexOf(Math.max(...barycentric));
    return { triangle, barycentric, vertex: this.triangles[3 * triangle + nearestCorner] };
  }

  private cheapestVertex(points: Float32Array, costOf: (point: Vector3) => number): Spot | null {
    const point = new Vector3();
    let best: Spot | null = null;
    let lowest = Infinity;
    for (let vertex = 0; vertex < points.length / 3; vertex++) {
      const cost = costOf(point.fromArray(points, 3 * vertex));
      if (cost < lowest) {
        lowest = cost;
        best = { triangle: -1, barycentric: [1, 0, 0], vertex };
      }
    }
    return best;
  }
}
