import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Triangle, Vector3 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import type { Spot } from '../core/model';

// Lengths are shares of the head's size.
const MIDLINE_HALF_WIDTH = 0.002;
const MIRROR_REACH = 0.04;
const FACING_AWAY_COST = 0.01;
/** A landmark this deep in a fold of the skin, as on a closed lip, can still be seen and dragged. */
const COVER_DEPTH = 0.03;
/** Hair and glasses stand off the skin by no more than this. */
const WORN_DEPTH = 0.15;
/** A click that just misses the rim of a lid or lip is drawn to it from this far. */
const RIM_REACH = 0.012;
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
    private readonly skin: Uint8Array,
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

  /** As `pick`, but through lashes, brow cards, hair and glasses to the skin under them. */
  pickSkin(ray: Ray): Spot | null {
    if (this.isCloud) return this.pick(ray);
    const hits = this.hitsOf(ray);
    const onSkin = hits.find(({ triangle }) => this.isSkin(triangle));
    const inFront = onSkin ? hits.slice(0, hits.indexOf(onSkin)) : hits;
    if (inFront.length === 0) return onSkin ? this.spotAt(this.shown, onSkin.triangle, onSkin.point) : null;

    // The skin of a socket, behind an eyeball, is not what was meant. A ball is a piece that the ray leaves from the back.
    const isBehindBall = inFront.some(
      (hit, index) =>
        index > 0 &&
        hit.isFromBehind &&
        !inFront[index - 1].isFromBehind &&
        hit.distance - inFront[index - 1].distance > COVER_DEPTH,
    );
    if (onSkin && !isBehindBall && onSkin.distance - inFront[0].distance < WORN_DEPTH)
      return this.spotAt(this.shown, onSkin.triangle, onSkin.point);
    const near = inFront.filter(({ distance }) => distance - inFront[0].distance < WORN_DEPTH);
    for (const { point } of near) {
      const rim = this.cheapestSpot(true, point, RIM_REACH, (triangle) =>
        this.isSkin(triangle) ? 0 : Infinity,
      );
      if (rim) return rim;
    }
    return this.spotAt(this.shown, inFront[0].triangle, inFront[0].point);
  }

  pointAsShown(spot: Spot): Vector3 {
    return this.pointAt(this.shown, spot);
  }

  isCovered(point: Vector3, eye: Vector3): boolean {
    if (this.isCloud) return false;
    const ray = new Ray(eye, point.clone().sub(eye).normalize());
    const reach = eye.distanceTo(point) - COVER_DEPTH;
    return this.hitsOf(ray).some(({ triangle, distance }) => distance < reach && this.isSkin(triangle));
  }

  nearestSpot(point: Vector3): Spot | null {
    if (this.isCloud) return this.cheapestVertex(this.rest, (other) => other.distanceTo(point));
    const hit = this.treeAtRest().closestPointToPoint(point);
    return hit && this.spotAt(this.rest, hit.faceIndex, hit.point);
  }

  mirrorSpot(spot: Spot): Spot | null {
    const point = this.pointAt(this.rest, spot);
    const image = point.clone().setX(-point.x);
    if (image.distanceTo(point) < 2 * MIDLINE_HALF_WIDTH) return null;
    if (this.isCloud) {
      const twin = this.nearestSpot(image);
      return twin && this.pointAt(this.rest, twin).distanceTo(image) < MIRROR_REACH ? twin : null;
    }
    // Closed lips touch but face opposite ways, so facing tells them apart where distance cannot.
    const facing = this.triangleAt(this.rest, spot.triangle).getNormal(new Vector3());
    facing.setX(-facing.x);
    return this.cheapestSpot(false, image, MIRROR_REACH, (triangle, normal) =>
      this.isSkin(triangle) === this.isSkin(spot.triangle)
        ? FACING_AWAY_COST * Math.max(0, 0.7 - normal.dot(facing))
        : Infinity,
    );
  }

  private get isCloud(): boolean {
    return this.triangles.length === 0;
  }

  private isSkin(triangle: number): boolean {
    return this.skin[this.triangles[3 * triangle]] === 1;
  }

  /** On the surface as shown, nearest first. */
  private hitsOf(ray: Ray): { triangle: number; point: Vector3; distance: number; isFromBehind: boolean }[] {
    return this.treeAsShown()
      .raycast(ray, DoubleSide)
      .map(({ faceIndex, face, point, distance }) => ({
        triangle: faceIndex as number,
        point,
        distance,
        isFromBehind: (face?.normal.dot(ray.direction) ?? 0) > 0,
      }))
      .sort((a, b) => a.distance - b.distance);
  }

  /** The spot whose distance from a point, plus its triangle's penalty, is least and under `reach`. */
  private cheapestSpot(
    asShown: boolean,
    point: Vector3,
    reach: number,
    penalty: (triangle: number, normal: Vector3) => number,
  ): Spot | null {
    const nearest = new Vector3();
    const normal = new Vector3();
    let best: Spot | null = null;
    let lowest = reach;
    (asShown ? this.treeAsShown() : this.treeAtRest()).shapecast({
      boundsTraverseOrder: (box) => box.distanceToPoint(point),
      intersectsBounds: (box) => box.distanceToPoint(point) < lowest,
      intersectsTriangle: (triangle, index) => {
        const distance = triangle.closestPointToPoint(point, nearest).distanceTo(point);
        const cost = distance + penalty(index, triangle.getNormal(normal));
        if (cost < lowest) {
          lowest = cost;
          best = this.spotAt(asShown ? this.shown : this.rest, index, nearest);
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
