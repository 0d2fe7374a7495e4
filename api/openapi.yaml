openapi: 3.1.0
info:
  title: facewarp
  version: 1.1.0
  summary: Gives characters a face rig, and clones facial expressions between 3D meshes.
  description: |
    An operation takes one JSON object, either as the body or in `multipart/form-data`. There, the part `request`
    holds the object, a part with a top-level field's name is that field, and the object cites any other part as
    `"@name"`. Top-level numbers, words and mesh ids also work as query parameters. An unknown field, a repeated field
    and a part that nothing cites are errors.

    A body may have `Content-Encoding: gzip` or `zstd`. Replies that gain from it follow `Accept-Encoding`.

    Every reply has an `X-Request-Id`, which is also in the server's log. It is the request's own if that has 1 to 128
    letters, digits or `-_.:/+=@`, and else a random one.

    A server that has a token wants `Authorization: Bearer TOKEN` on every route but the health checks, this document
    and the pages.

    `Facewarp-Affinity` is for a proxy in front of several replicas: requests with the same value go to the same one,
    and so find its caches filled. The server itself ignores it.

    Later releases may add routes, fields, members of replies, and error and warning codes.

    Indices count from 0 in the file's order, and lengths are in the mesh's units. Every `GET` route answers `HEAD`.
  license: {name: GNU General Public License v3.0 or later, identifier: GPL-3.0-or-later}
servers: [{url: /}]
security: [{}, {token: []}]
tags:
  - {name: Operations, description: Compute on meshes. Nothing is stored.}
  - {name: Meshes, description: Upload a mesh once and cite it by id.}
  - {name: Server, description: 'Health, limits, metrics, this document and the pages.'}

paths:
  /v1/deform:
    post:
      operationId: deform
      tags: [Operations]
      summary: Move landmarks, and the rest of the mesh follows
      description: >-
        Each vertex x moves by `strength · weights(x) · f(x)`, where f is a sum of kernels, one on each landmark,
        plus a polynomial, fitted to the landmarks' motion. That motion comes from exactly one of: each landmark's own
        `target` or `displacement`; `targets`; `displacements`; a `reference` of the same topology.
      parameters: &output-parameters
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Precision'
        - $ref: '#/components/parameters/Sparse'
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
        - $ref: '#/components/parameters/AsShape'
        - $ref: '#/components/parameters/Existing'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/DeformRequest'}
            example:
              mesh: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], faces: [[0, 1, 2]]}
              landmarks: [0, 1]
              displacements: [[0, 0, 0], [0, 0, 0.5]]
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                landmarks: {$ref: '#/components/schemas/Part'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Mesh'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: &mesh-errors
          '404': {$ref: '#/components/responses/NotFound'}
          '413': {$ref: '#/components/responses/TooLarge'}
          '422': {$ref: '#/components/responses/Unprocessable'}
          <<: &job-errors
            '401': {$ref: '#/components/responses/Unauthorized'}
            '403': {$ref: '#/components/responses/Forbidden'}
            '429': {$ref: '#/components/responses/Busy'}
            '500': {$ref: '#/components/responses/ServerError'}
            '503': {$ref: '#/components/responses/Unavailable'}
            <<: &request-errors
              '400': {$ref: '#/components/responses/BadRequest'}
              '405': {$ref: '#/components/responses/MethodNotAllowed'}
              '415': {$ref: '#/components/responses/UnknownFormat'}
  /v1/blend:
    post:
      operationId: blend
      tags: [Operations]
      summary: Mix expressions that share a topology
      description: Each source moves a vertex by `strength · weights · (source − neutral)`; `combine` merges the motions.
      parameters: *output-parameters
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BlendRequest'}
            example:
              mesh: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], faces: [[0, 1, 2]]}
              sources: [{mesh: {vertices: [[0, 0, 0], [1, 0, 1], [0, 1, 0]]}, strength: 0.5}]
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                sources: {$ref: '#/components/schemas/RepeatedPart'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Mesh'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/transfer:
    post:
      operationId: transfer
      tags: [Operations]
      summary: Clone expressions onto a head of another topology
      description: Fits `source` to `mesh`, starting from landmarks that are given or found, and carries each shape across.
      parameters:
        - {name: format, in: query, schema: {$ref: '#/components/schemas/TransferFormat'}}
        - $ref: '#/components/parameters/Existing'
        - $ref: '#/components/parameters/Precision'
        - $ref: '#/components/parameters/Sparse'
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TransferRequest'}
            example:
              mesh: {vertices: [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], faces: [[0, 1, 2], [0, 2, 3]]}
              source:
                vertices: [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
                faces: [[0, 1, 3], [1, 2, 3]]
                shapes: [{name: lift, deltas: [[0, 0, 0], [0, 0, 0], [0, 0, 0.1], [0, 0, 0.1]]}]
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                source: {$ref: '#/components/schemas/MeshFile'}
                shapes: {$ref: '#/components/schemas/RepeatedPart'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Shapes'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/rig:
    post:
      operationId: rig
      tags: [Operations]
      summary: Give a character a whole face rig
      description: Finds the face, and clones 52 ARKit shapes and 15 visemes onto it from the built-in template or from `source`.
      parameters:
        - {name: format, in: query, schema: {$ref: '#/components/schemas/ShapesFormat'}}
        - {name: existing, in: query, schema: {$ref: '#/components/schemas/RigExisting'}}
        - $ref: '#/components/parameters/Precision'
        - $ref: '#/components/parameters/Sparse'
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RigRequest'}
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                source: {$ref: '#/components/schemas/MeshFile'}
                shapes: {$ref: '#/components/schemas/RepeatedPart'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Shapes'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/wrap:
    post:
      operationId: wrap
      tags: [Operations]
      summary: Lay a mesh onto the surface of another, such as a scan
      description: Fits `mesh` to `reference`, keeping its topology. Its teeth, eyes, joints and shapes follow.
      parameters: *output-parameters
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/WrapRequest'}
            example:
              mesh: {vertices: [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], faces: [[0, 1, 2], [0, 2, 3]]}
              reference: {vertices: [[0, 0, 1], [2, 0, 1], [2, 2, 1], [0, 2, 1]], faces: [[0, 1, 3], [1, 2, 3]]}
              landmarks: [0, 1, 2, 3]
              targets: [0, 1, 2, 3]
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                reference: {$ref: '#/components/schemas/MeshFile'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Mesh'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/refit:
    post:
      operationId: refit
      tags: [Operations]
      summary: Carry hair, brows, teeth or clothes from one shape of a mesh to another
      description: Binds `mesh` to the surface of `before`, and moves it as that surface moves to `after`, or in each of its shapes.
      parameters:
        - {name: format, in: query, schema: {$ref: '#/components/schemas/RefitFormat'}}
        - $ref: '#/components/parameters/AsShape'
        - $ref: '#/components/parameters/Existing'
        - $ref: '#/components/parameters/Precision'
        - $ref: '#/components/parameters/Sparse'
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RefitRequest'}
            example:
              mesh: {vertices: [[0.2, 0.2, 0.05], [0.6, 0.2, 0.05], [0.2, 0.6, 0.05]], faces: [[0, 1, 2]]}
              before: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], faces: [[0, 1, 2]]}
              after: {vertices: [[0, 0, 0], [1, 0, 0.5], [0, 1, 0]], faces: [[0, 1, 2]]}
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                before: {$ref: '#/components/schemas/MeshFile'}
                after: {$ref: '#/components/schemas/MeshFile'}
                shapes: {$ref: '#/components/schemas/RepeatedPart'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Mesh'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/shapes:
    post:
      operationId: editShapes
      tags: [Operations]
      summary: Add, keep, drop, mirror, split and rename shapes, or export them as OBJs
      description: Animations, default weights and VRM expressions follow their shapes.
      parameters:
        - {name: format, in: query, schema: {$ref: '#/components/schemas/ShapesFormat'}}
        - $ref: '#/components/parameters/Existing'
        - $ref: '#/components/parameters/Precision'
        - $ref: '#/components/parameters/Sparse'
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ShapesRequest'}
            example:
              mesh:
                vertices: [[-1, 0, 0], [1, 0, 0], [0, 1, 0]]
                faces: [[0, 1, 2]]
                shapes: [{name: lift, deltas: [[0, 0, 1], [0, 0, 1], [0, 0, 1]]}]
              split: [lift]
          multipart/form-data:
            schema:
              type: object
              properties:
                request: {$ref: '#/components/schemas/RequestPart'}
                mesh: {$ref: '#/components/schemas/MeshFile'}
                add: {$ref: '#/components/schemas/RepeatedPart'}
              additionalProperties: {$ref: '#/components/schemas/Part'}
      responses:
        '200': {$ref: '#/components/responses/Shapes'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/animate:
    post:
      operationId: animate
      tags: [Operations]
      summary: Play a take of shape weights or markers on a mesh
      description: >-
        Shape weights drive the mesh's own shapes. With `landmarks`, markers deform it, and all frames share one
        factorization. Point caches are streamed, so an error after the first bytes closes the connection short of
        `Content-Length`.
      parameters:
        - {name: format, in: query, schema: {$ref: '#/components/schemas/AnimationFormat'}}
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/AnimateRequest'}
            example:
              mesh: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], faces: [[0, 1, 3, 2]]}
              landmarks: [0, 1, 2]
              frames: [[[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 0, 0], [1, 0, 0], [0, 1, 0.5]]]
          multipart/form-data: {schema: {$ref: '#/components/schemas/Form'}}
      responses:
        '200': {$ref: '#/components/responses/Animation'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
  /v1/landmarks:
    post:
      operationId: findLandmarks
      tags: [Operations]
      summary: Find the 68 landmarks of a face
      description: The reply, in any of its formats, can be given wherever a list of locations is taken.
      parameters:
        - {name: format, in: query, schema: {$ref: '#/components/schemas/LandmarkFormat'}}
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/LandmarksRequest'}}
          multipart/form-data: {schema: {$ref: '#/components/schemas/Form'}}
      responses:
        '200':
          description: The landmarks in iBUG's order, or with `find` false in the order given.
          headers: &reported
            X-Request-Id: {$ref: '#/components/headers/RequestId'}
            Server-Timing: {$ref: '#/components/headers/ServerTiming'}
            Content-Encoding: {$ref: '#/components/headers/ContentEncoding'}
            Facewarp-Report:
              description: The report as ASCII JSON.
              schema: {type: string, contentMediaType: application/json, contentSchema: {$ref: '#/components/schemas/Report'}}
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: '#/components/schemas/FoundLandmarks'
                  - {title: Slicer, type: object, required: [markups], properties: {'@schema': {type: string}, markups: {type: array}}}
                  - {title: Wrap, type: array}
            text/csv: {schema: {type: string}}
            application/xml: {schema: {type: string}}
        <<: *mesh-errors
  /v1/preview:
    post:
      operationId: preview
      tags: [Operations]
      summary: Draw the neutral and each shape on a labelled sheet
      description: The pictures are framed on the face. A mesh with none is shown whole, with y up, from +z.
      parameters:
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PreviewRequest'}
            example:
              mesh:
                vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
                faces: [[0, 1, 2]]
                shapes: [{name: lift, deltas: [[0, 0, 0], [0, 0, 0], [0.5, 0, 0.5]]}]
          multipart/form-data: {schema: {$ref: '#/components/schemas/Form'}}
      responses:
        '200':
          description: The pictures in rows, the neutral first, on a grid that is about square.
          headers: *reported
          content:
            image/png: {schema: {description: The sheet.}}
        <<: *mesh-errors
  /v1/weights:
    post:
      operationId: evaluateWeights
      tags: [Operations]
      summary: Turn any form of weights into one number a vertex
      parameters: [{$ref: '#/components/parameters/Precision'}, {$ref: '#/components/parameters/Strict'}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/WeightsRequest'}
            example: {mesh: {vertices: [[-1, 0, 0], [0, 0, 0], [1, 0, 0]]}, weights: {half: +x, width: 1}}
          multipart/form-data: {schema: {$ref: '#/components/schemas/Form'}}
      responses:
        '200':
          description: The weights, with 12 decimals unless `precision` is given.
          headers: &timing
            X-Request-Id: {$ref: '#/components/headers/RequestId'}
            Server-Timing: {$ref: '#/components/headers/ServerTiming'}
            Content-Encoding: {$ref: '#/components/headers/ContentEncoding'}
          content: {application/json: {schema: {$ref: '#/components/schemas/EvaluatedWeights'}}}
        <<: *mesh-errors
  /v1/meshes:
    post:
      operationId: storeMesh
      tags: [Meshes]
      summary: Store a mesh
      description: >-
        The body is the file, under any media type, or a form with the part `mesh`. On a server with `--store-expiry`,
        the mesh lasts for that long after it was last uploaded, downloaded or used in an operation.
      parameters: [{$ref: '#/components/parameters/Strict'}]
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {$ref: '#/components/schemas/MeshFile'}}
          multipart/form-data:
            schema: {type: object, required: [mesh], properties: {mesh: {$ref: '#/components/schemas/MeshFile'}}}
      responses:
        '200': {$ref: '#/components/responses/StoredMesh'}
        '201': {$ref: '#/components/responses/StoredMesh'}
        '403': {$ref: '#/components/responses/StoreReadOnly'}
        '507': {$ref: '#/components/responses/StoreFull'}
        <<: *mesh-errors
    get:
      operationId: listMeshes
      tags: [Meshes]
      summary: List stored meshes in order of id
      parameters:
        - {name: limit, in: query, description: Meshes on a page., schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The previous page's `next`., schema: {$ref: '#/components/schemas/MeshId'}}
      responses:
        '200':
          description: One page.
          headers: *timing
          content: {application/json: {schema: {$ref: '#/components/schemas/MeshPage'}}}
        <<: *job-errors
  /v1/meshes/{id}:
    parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/MeshId'}}]
    get:
      operationId: getMesh
      tags: [Meshes]
      summary: Download a stored mesh
      description: Gives the uploaded bytes, unless another format, `precision`, `sparse` or `normals=drop` is asked for.
      parameters:
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Precision'
        - $ref: '#/components/parameters/Sparse'
        - $ref: '#/components/parameters/Normals'
        - $ref: '#/components/parameters/Compression'
        - $ref: '#/components/parameters/Units'
        - $ref: '#/components/parameters/Strict'
      responses:
        '200': {$ref: '#/components/responses/Mesh'}
        '406': {$ref: '#/components/responses/NotAcceptable'}
        <<: *mesh-errors
    delete:
      operationId: deleteMesh
      tags: [Meshes]
      summary: Delete a stored mesh
      responses:
        '204': {description: The mesh is gone., headers: *timing}
        '403': {$ref: '#/components/responses/StoreReadOnly'}
        '404': {$ref: '#/components/responses/NotFound'}
        <<: *job-errors
  /v1/info:
    get:
      operationId: getInfo
      tags: [Server]
      summary: Version, limits, and the use of memory, store and caches
      responses:
        '200':
          description: This server's settings and state.
          headers: *timing
          content: {application/json: {schema: {$ref: '#/components/schemas/Info'}}}
        <<: *job-errors
  /v1/openapi.json:
    get:
      operationId: getOpenApi
      security: []
      tags: [Server]
      summary: This document
      responses:
        '200': {description: OpenAPI 3.1., content: {application/json: {schema: {type: object}}}}
        '503': {$ref: '#/components/responses/Unavailable'}
        <<: *request-errors
  /healthz:
    get:
      operationId: getHealth
      security: []
      tags: [Server]
      summary: Liveness, answered even during shutdown
      responses:
        '200': {$ref: '#/components/responses/Ok'}
        <<: *request-errors
  /readyz:
    get:
      operationId: getReadiness
      security: []
      tags: [Server]
      summary: Readiness, refused once shutdown begins
      responses:
        '200': {$ref: '#/components/responses/Ok'}
        '503': {$ref: '#/components/responses/Unavailable'}
        <<: *request-errors
  /metrics:
    get:
      operationId: getMetrics
      tags: [Server]
      summary: Metrics for Prometheus, answered even during shutdown
      responses:
        '200':
          description: Requests, stage times, queue, workers, caches, memory and store.
          content: {text/plain: {schema: {type: string, description: "Prometheus's text format, version 0.0.4."}}}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        <<: *request-errors
  /docs:
    get:
      operationId: getReference
      security: []
      tags: [Server]
      summary: This document as a page
      responses: &page-responses
        '200':
          description: The page.
          headers: &page-headers
            ETag: {description: For `If-None-Match`., schema: {type: string}}
            Cache-Control: {description: A browser asks each time whether its copy still holds., schema: {const: no-cache}}
          content: {text/html: {schema: {type: string}}}
        '304': {description: '`If-None-Match` names this version.', headers: *page-headers}
        '503': {$ref: '#/components/responses/Unavailable'}
        <<: *request-errors
  /:
    get:
      operationId: getStudio
      security: []
      tags: [Server]
      summary: The studio
      responses: *page-responses

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed if the server has `--token` or `--token-file`.}

  parameters:
    Format: {name: format, in: query, schema: {$ref: '#/components/schemas/Format'}}
    Precision: {name: precision, in: query, schema: {$ref: '#/components/schemas/Precision'}}
    Sparse: {name: sparse, in: query, schema: {$ref: '#/components/schemas/Sparse'}}
    Normals: {name: normals, in: query, schema: {$ref: '#/components/schemas/Normals'}}
    Compression: {name: compression, in: query, schema: {$ref: '#/components/schemas/Compression'}}
    Units: {name: units, in: query, schema: {$ref: '#/components/schemas/Units'}}
    Strict: {name: strict, in: query, schema: {$ref: '#/components/schemas/Strict'}}
    Existing: {name: existing, in: query, schema: {$ref: '#/components/schemas/Existing'}}
    AsShape: {name: as_shape, in: query, schema: {$ref: '#/components/schemas/AsShape'}}

  headers:
    ServerTiming: {description: 'Milliseconds spent in each stage, starting with `queue`.', schema: {type: string}}
    ContentEncoding: {description: Present if the body is compressed., schema: {type: string, enum: [zstd, gzip]}}
    RequestId: {description: The request's id. Every reply has it., schema: {type: string, pattern: '^[-A-Za-z0-9_.:/+=@]{1,128}$'}}
    RetryAfter: {description: Seconds to wait before trying again., schema: {type: string, pattern: '^[0-9]+$'}}

  responses:
    Mesh:
      description: The mesh.
      headers: &result-headers
        <<: *timing
        Facewarp-Cache:
          description: Whether the work on the neutral meshes and landmarks was cached.
          schema: {type: string, enum: [hit, miss]}
        Facewarp-Report:
          description: >-
            The report as ASCII JSON, on any mesh that was computed or converted. To stay near 2,000 bytes, later
            warnings lose their detail and then are left out, and a list has only its first items.
          schema: {type: string, contentMediaType: application/json, contentSchema: {$ref: '#/components/schemas/Report'}}
      content:
        model/obj:
          schema: {type: string, description: 'Format `obj`. Of an OBJ input, only moved vertices and their normals are rewritten.'}
        model/gltf-binary: &glb {schema: {description: 'Format `glb` or `vrm`.'}}
        model/gltf+json: &gltf {schema: {description: 'Format `gltf`, with one embedded buffer.', type: object}}
        model/ply: {schema: {description: 'Format `ply`: encoded as the input PLY was, or else binary little-endian.'}}
        model/x-fbx: &fbx {schema: {description: 'Format `fbx`: in the version and syntax of the input FBX, or else binary FBX 7.4.'}}
        model/stl: {schema: {description: 'Format `stl`: encoded as the input STL was, or else binary.'}}
        application/json: {schema: {$ref: '#/components/schemas/JsonMesh'}}
        application/octet-stream:
          schema: {description: 'Format `f32`: x, y and z of each vertex as little-endian 32-bit floats.'}
        application/zip: &zip {schema: {description: 'Format `zip`, where it is offered: `neutral.obj`, and an OBJ for each shape.'}}
    Shapes:
      description: The mesh with its shapes.
      headers: *result-headers
      content:
        model/gltf-binary: *glb
        model/gltf+json: *gltf
        model/x-fbx: *fbx
        application/json: {schema: {$ref: '#/components/schemas/JsonMesh'}}
        application/zip: *zip
    Animation:
      description: The frames.
      headers: *result-headers
      content:
        application/x-pc2: {schema: {description: 'Format `pc2`. Its start frame is `first`.'}}
        application/x-mdd: {schema: {description: 'Format `mdd`. Its times start at `first` / `fps`.'}}
        application/octet-stream: {schema: {description: 'Format `f32`: frames × vertices × 3 little-endian 32-bit floats.'}}
        model/gltf-binary: {schema: {description: 'Format `glb` or `vrm`: the mesh and its animation. Markers add up to 64 morph targets.'}}
        model/gltf+json: *gltf
        model/x-fbx: *fbx
    StoredMesh:
      description: 201 for a new or repaired mesh, 200 for one that the store already held.
      headers:
        <<: *timing
        Location: {description: The mesh's path., schema: {type: string}}
      content: {application/json: {schema: {$ref: '#/components/schemas/StoredMesh'}}}
    Ok:
      description: All is well.
      content: {application/json: {schema: {type: object, required: [status], properties: {status: {const: ok}}}}}
    BadRequest:
      description: The request or one of its files is malformed.
      content: &problem {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    Unauthorized:
      description: The server has a token, and the request lacks it.
      headers: {WWW-Authenticate: {description: The bearer challenge of RFC 6750., schema: {type: string, pattern: '^Bearer '}}}
      content: *problem
    Forbidden: {description: 'A page of another site sent the request, or `Host` is not this server''s.', content: *problem}
    NotFound: {description: 'No stored mesh has this id, or it has expired or is damaged. Upload it again.', content: *problem}
    MethodNotAllowed:
      description: The path does not take this method.
      headers: {Allow: {description: The methods that it takes., schema: {type: string}}}
      content: *problem
    NotAcceptable: {description: '`Accept` rules out every format.', content: *problem}
    TooLarge: {description: A limit is exceeded. The detail names it., content: *problem}
    UnknownFormat:
      description: A format, an encoding or a required glTF extension is not supported.
      headers: {Accept-Encoding: {description: The codings that a body may have., schema: {type: string}}}
      content: *problem
    Unprocessable: {description: The request is well-formed but has no answer., content: *problem}
    Busy:
      description: There is no room for the request now.
      headers: &retry {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content: *problem
    ServerError: {description: The store cannot be read or written., content: *problem}
    Unavailable: {description: 'The deadline passed, or the server is stopping.', headers: *retry, content: *problem}
    StoreFull: {description: 'The mesh would pass `--store-quota`, or the disk is nearly full. Nothing was stored.', content: *problem}
    StoreReadOnly: {description: 'The store is read-only, a page of another site sent the request, or `Host` is not this server''s.', content: *problem}

  schemas:
    # Requests. Edit the tables of fields in src/ops, not this. Generated by make docs
    RigRequest:
      type: object
      required: [mesh]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: 'The character: a head, a bust or a whole body, in any pose and unit.'
        landmarks:
          $ref: '#/components/schemas/Locations'
          description: Places on `mesh` with standard names, as `landmarks` gives them. A few mend a guess, or start a cartoon.
        sets:
          $ref: '#/components/schemas/Names'
          description: '`arkit` for Apple''s 52 shapes, `visemes` for the 15 of lip sync, or by default both.'
        mouth:
          type: string
          enum: [auto, keep]
          default: auto
          description: '`auto` cuts a sealed mouth open, and adds a lining, teeth and a tongue where they are missing. Old
            vertices keep their indices within their mesh. `keep` never adds a vertex.'
        source:
          $ref: '#/components/schemas/Mesh'
          description: A neutral head to use in place of the built-in template.
        source_landmarks:
          $ref: '#/components/schemas/Locations'
          description: Places on `source`, as in `transfer`.
        shapes:
          $ref: '#/components/schemas/Shapes'
          description: The expressions of `source`, by default its morph targets. They are known by Apple's names in any letter
            case, with `_L` and `_R` for the sides, or behind a prefix.
        adapt:
          type: number
          minimum: 0
          maximum: 1
          default: 1
          description: How far motions follow the local proportions of `mesh`. At 0 they are only rotated and scaled.
        weights:
          $ref: '#/components/schemas/Weights'
          description: 'A factor for the motion of each vertex of `mesh`: a number, a list, groups, a half or strokes.'
        rigid:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that keep their shape, whatever they would do otherwise.
        still:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that do not move.
        upper_jaw:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that go with the skull.
        lower_jaw:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that go with the lower jaw.
        follow:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that follow the skin under them, as a beard does.
        format:
          $ref: '#/components/schemas/ShapesFormat'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        existing:
          $ref: '#/components/schemas/RigExisting'
        strict:
          $ref: '#/components/schemas/Strict'
    DeformRequest:
      type: object
      required: [mesh, landmarks]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: The mesh that moves.
        landmarks:
          $ref: '#/components/schemas/Landmarks'
          description: 'Places on `mesh`: vertex numbers, points, or a landmark file. Each may hold its own `target` or `displacement`.
            One that is repeated counts once, and must have the same motion each time.'
        kernel:
          $ref: '#/components/schemas/Kernel'
        c:
          type: number
          minimum: 1.0e-30
          description: The kernel's width, in the mesh's units. The default is the mean distance from a landmark to its nearest
            neighbour, three times that for `wendland`, and 0.7 of the landmarks' RMS radius for `layered`. For `surface`
            it runs from 0.03 of the root of the head's area, for one landmark, towards 0.35 of that radius for many.
        layers:
          type: integer
          minimum: 1
          maximum: 24
          description: For `layered`. By default, up to 16, until the narrowest fits between the two closest landmarks.
        polynomial:
          type: string
          enum: [none, constant, affine]
          description: Added to the kernels. The default is `affine` for kernels without a width, `constant` for `multiquadric`,
            else `none`.
        smoothing:
          type: number
          minimum: 0
          default: 0
          description: Added to the matrix's diagonal, as in SciPy's RBFInterpolator. Landmarks are then met only roughly.
        align:
          type: string
          enum: [none, rigid, similarity]
          description: 'First takes the pose out of the targets: rotation and translation, and for `similarity` scale. A `reference`
            is brought to `mesh` by the part of the head that stays still. The default is `rigid` for a `reference` with faces,
            and else `none`.'
        strength:
          type: number
          default: 1
          description: Multiplies the whole motion.
        weights:
          $ref: '#/components/schemas/Weights'
          description: 'A factor for each vertex''s motion: a number, a list, groups, a half or strokes.'
        targets:
          $ref: '#/components/schemas/Locations'
          description: 'Where each landmark goes: places on `reference`, or else on `mesh`. Paired with `landmarks` by name
            if the names match one to one, otherwise by order.'
        displacements:
          $ref: '#/components/schemas/Displacements'
          description: How far each landmark moves, in place of `targets` and paired as they are.
        reference:
          $ref: '#/components/schemas/Mesh'
          description: A mesh of any topology that shows the expression. `targets` may be left out if it has as many vertices
            as `mesh` and the landmarks are vertices or points of triangles.
        rigid:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that keep their shape, whatever they would do otherwise.
        still:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that do not move.
        upper_jaw:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that go with the skull.
        lower_jaw:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that go with the lower jaw.
        follow:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that follow the skin under them, as a beard does.
        format:
          $ref: '#/components/schemas/Format'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        as_shape:
          $ref: '#/components/schemas/AsShape'
        existing:
          $ref: '#/components/schemas/Existing'
        strict:
          $ref: '#/components/schemas/Strict'
    BlendRequest:
      type: object
      required: [mesh, sources]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: The neutral head.
        sources:
          $ref: '#/components/schemas/Sources'
          description: The expressions to mix in, each with a `mesh` or a `shape`, and perhaps `neutral`, `strength` and `weights`.
        combine:
          type: string
          enum: [average, add]
          default: average
          description: '`add` sums the motions. `average` divides the sum by the number of sources that move the vertex.'
        fade:
          type: number
          minimum: 0
          maximum: 1
          default: 0.25
          description: In `average`, a source that moves a vertex less than this share of the largest motion there counts
            as less than one, along a smoothstep. At 0 any motion counts as one, rounding noise included.
        extras:
          $ref: '#/components/schemas/Extras'
          description: Ignored. A saved request can keep a program's own notes here, as the studio's do.
        format:
          $ref: '#/components/schemas/Format'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        as_shape:
          $ref: '#/components/schemas/AsShape'
        existing:
          $ref: '#/components/schemas/Existing'
        strict:
          $ref: '#/components/schemas/Strict'
    TransferRequest:
      type: object
      required: [mesh, source]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: The head that gets the expressions, in any pose and scale.
        source:
          $ref: '#/components/schemas/Mesh'
          description: The neutral head that has them.
        landmarks:
          $ref: '#/components/schemas/Locations'
          description: Places on `mesh`. They are found if they are left out, and a few with standard names, such as `nose_tip`,
            mend a guess. Others must pair with `source_landmarks`; 15 or more are reliable. Meshes that overlap need none.
        source_landmarks:
          $ref: '#/components/schemas/Locations'
          description: The same places on `source`.
        shapes:
          $ref: '#/components/schemas/Shapes'
          description: Expressions in the topology of `source`, each named after its file. By default, the morph targets of
            `source`.
        adapt:
          type: number
          minimum: 0
          maximum: 1
          default: 1
          description: How far motions follow the local proportions of `mesh`. At 0 they are only rotated and scaled.
        weights:
          $ref: '#/components/schemas/Weights'
          description: 'A factor for the motion of each vertex of `mesh`: a number, a list, groups, a half or strokes.'
        rigid:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that keep their shape, whatever they would do otherwise.
        still:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that do not move.
        upper_jaw:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that go with the skull.
        lower_jaw:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that go with the lower jaw.
        follow:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that follow the skin under them, as a beard does.
        format:
          $ref: '#/components/schemas/TransferFormat'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        existing:
          $ref: '#/components/schemas/Existing'
        strict:
          $ref: '#/components/schemas/Strict'
    WrapRequest:
      type: object
      required: [mesh, reference]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: What is laid onto `reference`. It keeps its topology, UVs and all else.
        reference:
          $ref: '#/components/schemas/Mesh'
          description: The surface to reach, such as a scan, in any pose and unit.
        landmarks:
          $ref: '#/components/schemas/Locations'
          description: Places on `mesh`. As in `transfer`, they are found if they are left out.
        targets:
          $ref: '#/components/schemas/Locations'
          description: The same places on `reference`.
        align:
          type: string
          enum: [none, rigid, similarity]
          description: With `none` the result lies where `reference` does. Else it stays where `mesh` is, held by the part
            of the head that is still, and with `similarity` also keeps its size. The default is `rigid` with `as_shape`,
            and else `none`.
        stiffness:
          type: number
          minimum: 0.1
          maximum: 100
          default: 1
          description: How smooth the fit is. At 1 it follows folds of a millimetre or two; more passes over noise and stubble.
        weights:
          $ref: '#/components/schemas/Weights'
          description: From 0 to 1, how far each vertex is drawn to the surface. At 0 it only follows its neighbours.
        format:
          $ref: '#/components/schemas/Format'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        as_shape:
          $ref: '#/components/schemas/AsShape'
        existing:
          $ref: '#/components/schemas/Existing'
        strict:
          $ref: '#/components/schemas/Strict'
    RefitRequest:
      type: object
      required: [mesh, before]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: What is carried. It sits on or near `before`.
        before:
          $ref: '#/components/schemas/Mesh'
          description: The head or body as it was. It needs faces.
        after:
          $ref: '#/components/schemas/Mesh'
          description: Its new shape, in the same topology. Without it, each morph target of `before` becomes one of `mesh`.
        shapes:
          $ref: '#/components/schemas/Shapes'
          description: 'In place of `after` and of all the morph targets: expressions of `before`, as `transfer` takes them.'
        rigid:
          $ref: '#/components/schemas/Names'
          description: Groups of `mesh` that keep their shape. Those that share a vertex or a seam move as one.
        format:
          $ref: '#/components/schemas/RefitFormat'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        as_shape:
          $ref: '#/components/schemas/AsShape'
        existing:
          $ref: '#/components/schemas/Existing'
        strict:
          $ref: '#/components/schemas/Strict'
    ShapesRequest:
      type: object
      required: [mesh]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: The mesh whose shapes are edited. The fields from `add` to `rename` apply in their order here.
        add:
          $ref: '#/components/schemas/Shapes'
          description: Meshes in the topology of `mesh`, each of which becomes a shape that is named after its file.
        keep:
          $ref: '#/components/schemas/Names'
          description: The only shapes to keep, in their new order, as names or patterns with `*`.
        drop:
          $ref: '#/components/schemas/Names'
          description: Shapes to remove, as names or patterns.
        mirror:
          $ref: '#/components/schemas/NamePairs'
          description: Each new name, paired with the shape that it is to mirror about the face's plane of symmetry. A `*`
            stands for the same text in both, as in `*Right=*Left`.
        split:
          $ref: '#/components/schemas/Names'
          description: Each of these becomes `NAMELeft` and `NAMERight`, which add up to it. Sides are the character's own.
        rename:
          $ref: '#/components/schemas/NamePairs'
          description: Each old name, paired with its new one; a `*` stands for the same text in both. Or `arkit`, for Apple's
            spelling of the shapes that have one.
        landmarks:
          $ref: '#/components/schemas/Locations'
          description: 'For `mirror` and `split`: places with standard names, for a face that is not found without them. With
            no face, the plane is the middle of the mesh in x, and left is +x.'
        format:
          $ref: '#/components/schemas/ShapesFormat'
        precision:
          $ref: '#/components/schemas/Precision'
        sparse:
          $ref: '#/components/schemas/Sparse'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        existing:
          $ref: '#/components/schemas/Existing'
        strict:
          $ref: '#/components/schemas/Strict'
    PreviewRequest:
      type: object
      required: [mesh]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: A head or a whole character, in any pose.
        shapes:
          $ref: '#/components/schemas/Names'
          description: The shapes to show after the neutral, as names or patterns with `*`. By default, all.
        size:
          type: integer
          minimum: 64
          maximum: 1024
          default: 256
          description: The side of each picture, in pixels.
        landmarks:
          $ref: '#/components/schemas/Locations'
          description: Places with standard names, for a face that is not found without them.
        strict:
          $ref: '#/components/schemas/Strict'
    LandmarksRequest:
      type: object
      required: [mesh]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: A head, a bust or a body, in any pose and unit.
        landmarks:
          $ref: '#/components/schemas/Landmarks'
          description: Points that are known, with standard names such as `nose_tip`. They are kept, and guide the others.
        find:
          type: boolean
          default: true
          description: With `false` no face is looked for, and the result is `landmarks` alone, whatever their names. That
            converts a landmark file.
        format:
          $ref: '#/components/schemas/LandmarkFormat'
        strict:
          $ref: '#/components/schemas/Strict'
    WeightsRequest:
      type: object
      required: [mesh, weights]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: The mesh whose vertices are weighted.
        weights:
          $ref: '#/components/schemas/Weights'
          description: A number, a list, groups, a half or strokes.
        precision:
          $ref: '#/components/schemas/Precision'
        strict:
          $ref: '#/components/schemas/Strict'
    AnimateRequest:
      type: object
      required: [mesh, frames]
      additionalProperties: false
      properties:
        mesh:
          $ref: '#/components/schemas/Mesh'
          description: The mesh that moves.
        landmarks:
          $ref: '#/components/schemas/Locations'
          description: 'Where the markers sit on `mesh`: vertex numbers, points, or a landmark file. Without them, `frames`
            is a take of shape weights.'
        kernel:
          $ref: '#/components/schemas/Kernel'
        c:
          type: number
          minimum: 1.0e-30
          description: The kernel's width, in the mesh's units. The default is the mean distance from a landmark to its nearest
            neighbour, three times that for `wendland`, and 0.7 of the landmarks' RMS radius for `layered`. For `surface`
            it runs from 0.03 of the root of the head's area, for one landmark, towards 0.35 of that radius for many.
        layers:
          type: integer
          minimum: 1
          maximum: 24
          description: For `layered`. By default, up to 16, until the narrowest fits between the two closest landmarks.
        polynomial:
          type: string
          enum: [none, constant, affine]
          description: Added to the kernels. The default is `affine` for kernels without a width, `constant` for `multiquadric`,
            else `none`.
        smoothing:
          type: number
          minimum: 0
          default: 0
          description: Added to the matrix's diagonal, as in SciPy's RBFInterpolator. Landmarks are then met only roughly.
        align:
          type: string
          enum: [none, rigid, similarity]
          default: none
          description: Removes each frame's head motion, as shown by the steadiest markers, and for `similarity` its change
            of size.
        strength:
          type: number
          default: 1
          description: Multiplies the whole motion.
        weights:
          $ref: '#/components/schemas/Weights'
          description: 'A factor for each vertex''s motion: a number, a list, groups, a half or strokes.'
        frames:
          $ref: '#/components/schemas/Frames'
          description: 'Each frame''s marker positions, as JSON, CSV or TRC. Markers pair with landmarks by name if the take
            has every landmark''s name, and otherwise by order. Missing markers and frames get filled in. Without `landmarks`:
            weights for the shapes of `mesh`, by name, as Live Link Face''s CSV, a table with a column for each shape, or
            MediaPipe''s or Audio2Face''s JSON.'
        rest:
          $ref: '#/components/schemas/Rest'
          description: 'The markers'' neutral pose: a frame, counted from 0, or a list of points. Motions are measured from
            it and brought to the mesh''s pose and scale. Without it, frames are positions in the mesh''s space.'
        fps:
          type: number
          minimum: 0.001
          maximum: 100000
          description: Frames a second, for the formats that hold times. By default the take's rate, or else 30. Shape weights
            that have times are resampled, and keep their speed.
        first:
          type: integer
          minimum: 0
          default: 0
          description: The first frame to give, counted from 0. Send the whole take with each range.
        count:
          type: integer
          minimum: 1
          description: How many frames to give. By default, all that remain.
        format:
          $ref: '#/components/schemas/AnimationFormat'
        normals:
          $ref: '#/components/schemas/Normals'
        compression:
          $ref: '#/components/schemas/Compression'
        units:
          $ref: '#/components/schemas/Units'
        strict:
          $ref: '#/components/schemas/Strict'
    ShapesFormat:
      type: string
      enum: [json, glb, gltf, vrm, fbx, zip]
      description: 'The result''s format. By default it is that of the mesh if that holds shapes, and else `glb`. `zip` gives
        OBJs: `neutral.obj`, and one for each shape that is made.'
    Precision:
      type: integer
      minimum: 1
      maximum: 17
      description: Significant digits in text formats. By default, coordinates resolve 1e-7 of the bounding box's diagonal.
    Sparse:
      type: boolean
      default: false
      description: In the format `json`, each shape lists only the vertices that it moves, as `indices`.
    Normals:
      type: string
      enum: [update, keep, drop]
      default: update
      description: Whether the mesh's normals turn with the surface, stay as they are, or are removed. A new glTF gets smooth
        ones where the mesh has none, unless this is `drop`.
    Compression:
      type: string
      enum: [keep, drop]
      default: keep
      description: Whether a glTF with meshopt or Draco stays compressed. Blender 3.4 cannot open meshopt.
    Units:
      type: string
      enum: [m, dm, cm, mm, in]
      default: m
      description: 'The unit of meshes whose format states none: OBJ, PLY, STL and JSON. A glTF or FBX made from one is then
        true to size, and meshes in different units are brought to that of `mesh`. Points and lengths stay in that unit, and
        `source_landmarks` in that of `source`.'
    RigExisting:
      type: string
      enum: [backup, replace, keep]
      default: keep
      description: For a new shape whose name the mesh has already. With `backup` it takes that name and index, and the old
        shape is appended as `NAME.original`, unless that exists. `replace` drops the old shape, and `keep` the new one.
    Strict:
      type: boolean
      default: false
      description: Makes any warning an error, so that nothing doubtful is written.
    Kernel:
      type: string
      enum: [auto, gaussian, layered, linear, thin_plate, cubic, multiquadric, inverse_multiquadric, wendland, surface]
      default: auto
      description: |
        How a landmark's motion spreads to a vertex at distance r. Only `surface` lets lips and eyelids part.

        | Choice | Meaning |
        |---|---|
        | `auto` | `surface` for landmarks that lie on the skin of a mesh, else `layered`. A later release may choose otherwise, so name a kernel to pin a result |
        | `gaussian` | `exp(−r²/c²)` |
        | `layered` | `Σ 2⁻ᵏ exp(−(2ᵏr/c)²)` over k = 0 … `layers` − 1 |
        | `linear` | `−r`; it has no width |
        | `thin_plate` | `r² log r`; it has no width |
        | `cubic` | `r³`; it has no width |
        | `multiquadric` | `−√(1 + r²/c²)` |
        | `inverse_multiquadric` | `1/√(1 + r²/c²)` |
        | `wendland` | `(1 − r/c)⁴ (1 + 4r/c)` up to `c`, and 0 beyond |
        | `surface` | Like `(r/c) K₁(r/c)`, with r along the mesh. Lashes follow the skin; teeth and eyeballs stay rigid |
    Format:
      type: string
      enum: [obj, json, glb, gltf, ply, stl, f32, vrm, fbx]
      description: The result's format. By default it is that of the mesh, or `glb` if that cannot hold a new shape. `vrm`
        needs a mesh that is a VRM.
    AsShape:
      type: string
      minLength: 1
      maxLength: 255
      description: Leaves the vertices in place and adds the motion as a morph target of this name. The format must hold shapes.
    Existing:
      type: string
      enum: [backup, replace, keep]
      default: backup
      description: For a new shape whose name the mesh has already. With `backup` it takes that name and index, and the old
        shape is appended as `NAME.original`, unless that exists. `replace` drops the old shape, and `keep` the new one.
    TransferFormat:
      type: string
      enum: [json, glb, gltf, vrm, fbx, zip]
      default: glb
      description: 'The result''s format. `zip` gives OBJs: `neutral.obj`, and one for each new shape.'
    RefitFormat:
      type: string
      enum: [obj, json, glb, gltf, ply, stl, f32, vrm, fbx, zip]
      description: 'The result''s format. By default it is that of the mesh, or `glb` if that cannot hold new shapes. `zip`
        gives OBJs: `neutral.obj`, and one for each new shape.'
    LandmarkFormat:
      type: string
      enum: [json, csv, meshlab, slicer, wrap]
      default: json
      description: |
        The result's format.

        | Choice | Meaning |
        |---|---|
        | `json` | Each point's name, triangle and position, the face's frame, and the report. |
        | `csv` | Columns `name`, `x`, `y` and `z`. |
        | `meshlab` | MeshLab's picked points, `.pp`. |
        | `slicer` | 3D Slicer's markups, `.mrk.json`. |
        | `wrap` | Wrap's `[triangle, u, v]`, in order and without names. |
    AnimationFormat:
      type: string
      enum: [pc2, mdd, f32, glb, gltf, vrm, fbx]
      default: pc2
      description: A point cache, or the mesh with new morph targets and their animation.
    # End of the generated part

    # The values of fields
    Sources:
      oneOf:
        - {type: array, minItems: 1, maxItems: 1000, items: {$ref: '#/components/schemas/Source'}}
        - $ref: '#/components/schemas/PartReference'
    Source:
      type: object
      description: An expression with the base's vertex count. It needs `mesh`, `shape` or both.
      anyOf: [{required: [mesh], properties: {mesh: {}}}, {required: [shape], properties: {shape: {}}}]
      additionalProperties: false
      properties:
        mesh: {$ref: '#/components/schemas/Mesh'}
        shape: {type: string, description: 'A morph target of this `mesh`, or else of the base.'}
        neutral: {$ref: '#/components/schemas/Mesh', description: What the motion is measured from. Defaults to the base.}
        strength: {type: number, default: 1, description: Multiplies the source's motion.}
        weights: {$ref: '#/components/schemas/Weights', description: Strokes lie on the source; groups and halves on the base.}
    Shapes:
      oneOf:
        - type: array
          minItems: 1
          maxItems: 1000
          items:
            type: object
            additionalProperties: false
            properties:
              name: {type: string, description: 'By default `shape`, or else the name of the file without its extension.'}
              mesh: {$ref: '#/components/schemas/Mesh'}
              shape: {type: string, description: 'A morph target of this `mesh`, or else of the neutral head. Without `name`, it may be a pattern with `*`.'}
        - $ref: '#/components/schemas/PartReference'
    Names:
      oneOf:
        - {type: array, maxItems: 1000, items: {type: string}}
        - {type: string, description: 'One name, or `"@name"` for a part that holds the list.'}
    NamePairs:
      oneOf:
        - {type: object, maxProperties: 1000, additionalProperties: {type: string}}
        - {type: array, maxItems: 1000, items: {type: string}, description: 'Pairs as words, such as `old=new`.'}
        - {type: string, description: 'One such word, or `"@name"` for a part that holds the pairs.'}
    Frames:
      description: A missing marker or frame is null. Without `landmarks`, a take of shape weights.
      oneOf:
        - type: array
          minItems: 1
          maxItems: 1000000
          items:
            type: [array, object, 'null']
            items: {type: [array, 'null'], minItems: 3, maxItems: 3, items: {type: [number, 'null']}}
        - {type: object, description: 'Shape weights by columns, under `frames`, or as Audio2Face exports them.'}
        - $ref: '#/components/schemas/PartReference'
    Rest:
      oneOf: [{type: integer, minimum: 0}, {$ref: '#/components/schemas/Locations'}]

    # Multipart
    Form:
      type: object
      properties: {request: {$ref: '#/components/schemas/RequestPart'}, mesh: {$ref: '#/components/schemas/MeshFile'}}
      additionalProperties: {$ref: '#/components/schemas/Part'}
    RequestPart: {type: object, description: 'The JSON request, less the fields that come as parts.'}
    Part:
      contentMediaType: application/octet-stream
      description: A top-level field, a file cited as `"@name"`, or a buffer, MTL or texture that a mesh links to.
    RepeatedPart:
      type: array
      description: One part for each item, in order, holding a mesh file, a stored id or the item's object; or one part with the JSON list.
      items: {contentMediaType: application/octet-stream}
    MeshFile: {contentMediaType: application/octet-stream, description: 'OBJ, GLB, glTF, VRM, FBX, PLY, STL or a JSON mesh, told apart by content.'}
    PartReference: {type: string, pattern: '^@', description: '`"@name"` stands for the content of the part `name`.'}

    # Meshes
    Mesh:
      oneOf:
        - $ref: '#/components/schemas/MeshId'
        - $ref: '#/components/schemas/PartReference'
        - $ref: '#/components/schemas/JsonMesh'
        - {title: OBJ text, type: object, required: [obj], additionalProperties: false, properties: {obj: {type: string}}}
    MeshId: {type: string, pattern: '^[0-9a-f]{64}$', description: The SHA-256 of a stored file.}
    JsonMesh:
      type: object
      required: [vertices]
      additionalProperties: false
      properties:
        vertices: {type: array, minItems: 1, items: {$ref: '#/components/schemas/Point'}}
        faces: {type: array, items: {type: array, minItems: 3, items: &natural {type: integer, minimum: 0}}}
        uvs: {type: array, items: {type: array, minItems: 2, maxItems: 2, items: {type: number}}}
        uv_indices: {$ref: '#/components/schemas/CornerIndices'}
        normals: &points {type: array, items: {$ref: '#/components/schemas/Point'}}
        normal_indices: {$ref: '#/components/schemas/CornerIndices'}
        colors:
          type: array
          description: RGB or RGBA for each vertex.
          items: {type: array, minItems: 3, maxItems: 4, items: {type: number}}
        groups:
          type: array
          description: Named runs of faces. Several runs may share a name.
          items:
            type: object
            required: [name, first_face, face_count]
            additionalProperties: false
            properties:
              name: {type: string}
              kind: {type: string, enum: [group, object, material], default: group}
              first_face: *natural
              face_count: *natural
        shapes:
          type: array
          description: Morph targets, each with one delta a vertex, or one for each of its `indices`, which rise.
          items:
            type: object
            required: [name, deltas]
            additionalProperties: false
            properties: {name: {type: string}, indices: {type: array, items: *natural}, deltas: *points}
        report: {$ref: '#/components/schemas/Report', description: Ignored on input.}
    CornerIndices:
      type: array
      description: Shaped like `faces`, with null for a corner that has none. Optional if there is one item a vertex.
      items: {type: array, items: {type: [integer, 'null'], minimum: 0}}

    # Locations
    Point: {type: array, minItems: 3, maxItems: 3, items: {type: number}, description: 'x, y and z, each within ±1e30.'}
    Vertex: {type: integer, minimum: 0, description: A vertex index.}
    Location:
      oneOf:
        - $ref: '#/components/schemas/Vertex'
        - $ref: '#/components/schemas/Point'
        - type: object
          additionalProperties: false
          oneOf: &one-place
            - {required: [vertex], properties: {vertex: {}}}
            - {required: [position], properties: {position: {}, vertex: false, triangle: false}}
            - {required: [triangle, barycentric], properties: {triangle: {}, barycentric: {}}}
          properties: &location-fields
            name: {type: string}
            vertex: {$ref: '#/components/schemas/Vertex'}
            position: {$ref: '#/components/schemas/Point', description: 'Beside a vertex or a triangle, it is only checked.'}
            triangle: {type: integer, minimum: 0, description: A polygon counts as a fan of triangles around its first corner.}
            barycentric: {$ref: '#/components/schemas/Point', description: 'The weights of the three corners, with sum 1.'}
    Locations:
      oneOf:
        - {type: array, minItems: 1, items: {$ref: '#/components/schemas/Location'}}
        - $ref: '#/components/schemas/FoundLandmarks'
        - $ref: '#/components/schemas/LandmarkFile'
    Landmarks:
      oneOf:
        - {type: array, minItems: 1, items: {$ref: '#/components/schemas/Landmark'}}
        - $ref: '#/components/schemas/FoundLandmarks'
        - $ref: '#/components/schemas/LandmarkFile'
    FoundLandmarks:
      type: object
      required: [landmarks]
      properties:
        landmarks: {type: array, items: {$ref: '#/components/schemas/Landmark'}}
        frame:
          description: The face's own axes, if it was looked for. Left is the character's.
          type: object
          properties:
            origin: {$ref: '#/components/schemas/Point', description: Midway between the eyes.}
            left: {$ref: '#/components/schemas/Point'}
            up: {$ref: '#/components/schemas/Point'}
            forward: {$ref: '#/components/schemas/Point'}
            eye_span: {type: number, description: The distance between the outer eye corners.}
        report: {$ref: '#/components/schemas/Report'}
    Displacements:
      oneOf:
        - type: array
          minItems: 1
          items:
            oneOf:
              - $ref: '#/components/schemas/Point'
              - type: object
                required: [position]
                additionalProperties: false
                properties: {position: {$ref: '#/components/schemas/Point'}, name: {type: string}}
        - $ref: '#/components/schemas/LandmarkFile'
    LandmarkFile:
      description: >-
        A part that holds JSON, a table, or a MeshLab, Slicer or Wrap file, told apart by content. Wrap's
        `[[triangle, u, v]]` needs its `format` stated where it could also be positions.
      oneOf:
        - $ref: '#/components/schemas/PartReference'
        - type: object
          required: [file]
          additionalProperties: false
          properties:
            file: {$ref: '#/components/schemas/PartReference'}
            format: {type: string, enum: [json, csv, meshlab, slicer, wrap]}
    Landmark:
      description: A location, whose object form may hold either a `target` or a `displacement`.
      oneOf:
        - $ref: '#/components/schemas/Vertex'
        - $ref: '#/components/schemas/Point'
        - type: object
          additionalProperties: false
          oneOf: *one-place
          properties:
            <<: *location-fields
            target: {$ref: '#/components/schemas/Point'}
            displacement: {$ref: '#/components/schemas/Point'}

    # Weights
    Weights:
      description: >-
        A factor for each vertex's motion, 1 if absent. Values above 1 and below 0 are used as they are.
        A part holds any of these forms, a column of weights, or columns of indices and weights.
      oneOf:
        - {title: Uniform, type: number}
        - {title: One a vertex, type: array, items: {type: number}}
        - title: Listed vertices
          type: object
          required: [indices, values]
          additionalProperties: false
          properties:
            indices: {type: array, items: {$ref: '#/components/schemas/Vertex'}}
            values: {type: array, items: {type: number}}
            default: {type: number, default: 0, description: For the other vertices.}
        - title: Group
          type: object
          required: [group]
          additionalProperties: false
          properties:
            group:
              description: The vertices of these groups, objects or materials get 1, and the rest 0.
              oneOf: [{type: string}, {type: array, minItems: 1, maxItems: 1000, items: {type: string}}]
        - title: Half
          type: object
          required: [half]
          additionalProperties: false
          properties:
            half: {type: string, enum: [+x, -x, +y, -y, +z, -z], description: The side of the origin that gets 1.}
            width: {type: number, minimum: 0, default: 0, description: Of the smoothstep between the sides.}
        - title: Painted
          type: object
          required: [strokes]
          additionalProperties: false
          properties:
            strokes: {type: array, description: 'Applied in order, starting from 0.', items: {$ref: '#/components/schemas/Stroke'}}
        - $ref: '#/components/schemas/EvaluatedWeights'
        - $ref: '#/components/schemas/PartReference'
    Extras: {type: object, description: Anything.}
    Stroke:
      type: object
      required: [points, radius]
      additionalProperties: false
      properties:
        points: {$ref: '#/components/schemas/Locations', description: One puff of paint each. Puffs accumulate.}
        radius: {type: number, minimum: 1.0e-30, description: 'Measured along the surface, or straight if there are no faces.'}
        flow: {type: number, default: 0.25, description: A puff's amount at its centre. It fades to 0 at the radius.}
        mode:
          type: string
          enum: [add, erase, smooth]
          default: add
          description: '`erase` moves weights towards 0, and `smooth` towards the mean of their neighbours.'
        ceiling: {type: number, minimum: 1.0e-30, description: '`add` raises no weight above this. By default there is none.'}
        mirror:
          oneOf:
            - {type: string, enum: [x, 'y', z], description: Also paints where this coordinate is negated.}
            - type: object
              description: Also paints on the other side of this plane.
              required: [origin, normal]
              additionalProperties: false
              properties: {origin: {$ref: '#/components/schemas/Point'}, normal: {$ref: '#/components/schemas/Point'}}
    EvaluatedWeights:
      type: object
      required: [weights]
      additionalProperties: false
      properties:
        weights: {type: array, items: {type: number}}
        warnings: {$ref: '#/components/schemas/Warnings', description: Ignored on input.}

    # Replies
    Report:
      type: object
      required: [warnings]
      properties:
        settings:
          type: object
          description: The values used, defaults included. As request fields, they give the same result again.
        condition: {type: number, description: The landmark matrix's estimated condition number.}
        residual: {type: number, description: 'The solver''s largest error at a landmark, as a length.'}
        flipped_triangles: {<<: *natural, description: 'Triangles that the motion turned over; for `transfer`, in the worst shape.'}
        first: {<<: *natural, description: The animation's first frame.}
        count: {<<: *natural, description: The animation's number of frames.}
        fps: {type: number, description: The animation's frames a second.}
        shape_count: {<<: *natural, description: 'The morph targets that a GLB animation needed, that a preview shows, or that `shapes` left.'}
        faces_found: {<<: *natural, description: 'For `preview` and `shapes`: 1 if they went by a face, and 0 if by the axes.'}
        shape_error: {type: number, description: 'A GLB animation''s largest error at a landmark, as a length.'}
        idle_columns: {type: array, items: {type: string}, description: The columns of a take that drive no shape.}
        fit_error: {type: number, description: The median distance between the face and the fitted source.}
        gap: {type: number, description: 'For `refit`, the least distance from a vertex of `mesh` to `before`.'}
        existing_shapes: {type: array, items: {type: string}, description: 'New shapes whose names the mesh had already, which `existing` dealt with.'}
        doubtful_landmarks: {type: array, items: *natural, description: Pairs that the fit contradicts.}
        doubtful_points: {type: array, items: {type: string}, description: 'For `landmarks`, the points that are guesses.'}
        fit_error_in_eye_spans: {type: number, description: '`fit_error` as a share of the distance between the outer eye corners.'}
        median_gap: {type: number, description: 'For `wrap`, the median distance of the face from the reference.'}
        gap_95: {type: number, description: The distance within which 95% of the face lies.}
        median_gap_in_eye_spans: {type: number, description: 'As a share of the reference''s eye span, if it has a face.'}
        gap_95_in_eye_spans: {type: number, description: 'As a share of the reference''s eye span, if it has a face.'}
        doubtful_shapes: {type: array, items: {type: string}, description: Cloned shapes that have a warning.}
        missing_shapes: {type: array, items: {type: string}, description: 'ARKit shapes that the template of a `rig` lacks, or a mesh that was given Apple''s spelling.'}
        mouth_state:
          enum: [present, opened, filled, left_sealed]
          description: >-
            What a `rig` did with the mouth. It lacked nothing, was cut open, was open but empty, or was left as it is for
            the reason that a warning gives.
        added_vertices: {type: integer, description: The vertices that the mouth has gained.}
        added_parts: {type: array, items: {type: string}, description: The materials of the parts that it has gained.}
        flaws:
          type: array
          description: Each warning about a cloned shape, with a vertex where it shows.
          items:
            type: object
            required: [code, shape, vertex]
            properties: {code: {$ref: '#/components/schemas/WarningCode'}, shape: {type: string}, vertex: *natural}
        warnings: {$ref: '#/components/schemas/Warnings'}
    StoredMesh:
      type: object
      required: [id, format, vertex_count, face_count, bounds, groups, shapes, empty_shapes, meshes, skeleton, warnings]
      properties:
        id: {$ref: '#/components/schemas/MeshId'}
        format: {type: string, description: The file's format.}
        vertex_count: *natural
        face_count: *natural
        bounds:
          type: object
          required: [min, max]
          properties: {min: {$ref: '#/components/schemas/Point'}, max: {$ref: '#/components/schemas/Point'}}
        groups: &names {type: array, items: {type: string}}
        shapes: *names
        empty_shapes: {<<: *names, description: The shapes that move no vertex.}
        meshes:
          type: array
          description: The file's named objects, or one with no name if it has none.
          items:
            type: object
            required: [name, vertex_count, face_count, shapes]
            properties:
              name: {type: string}
              vertex_count: *natural
              face_count: *natural
              shapes: {<<: *names, description: The shapes that move it.}
        skeleton:
          type: array
          items:
            type: object
            required: [name, parent, position]
            properties:
              name: {type: string}
              parent: {type: [integer, 'null'], description: The index of an earlier joint.}
              position: {$ref: '#/components/schemas/Point'}
        warnings: {$ref: '#/components/schemas/Warnings'}
    MeshPage:
      type: object
      required: [meshes, next]
      properties:
        meshes:
          type: array
          items:
            type: object
            required: [id, size]
            properties: {id: {$ref: '#/components/schemas/MeshId'}, size: &bytes {<<: *natural, description: In bytes.}}
        next: {type: [string, 'null'], description: 'The next page''s `after`, or null on the last.'}
    Info:
      type: object
      required: [version, vector_path, workers, store_format, kernels, formats, limits, memory, store, solver_cache, mesh_cache]
      properties:
        version: {type: string}
        vector_path: {type: string, enum: [avx512, avx2, portable]}
        workers: *natural
        store_format: *natural
        kernels: *names
        formats: *names
        limits:
          type: object
          properties:
            max_body: *bytes
            max_json: *bytes
            max_json_depth: *natural
            max_vertices: *natural
            max_landmarks: *natural
            queue: *natural
            job_timeout: &seconds {<<: *natural, description: In seconds.}
            max_connections: *natural
            idle_timeout: *seconds
            min_rate: {<<: *natural, description: In bytes a second.}
            shutdown_delay: *seconds
            shutdown_grace: *seconds
        memory:
          type: object
          description: The one budget of uploads, work and caches.
          properties: {limit: *bytes, used: *bytes, peak: *bytes}
        store:
          type: object
          properties:
            meshes: *natural
            bytes: *natural
            quota: {<<: *natural, description: In bytes; 0 for none.}
            expiry: {<<: *natural, description: In seconds; 0 for none.}
        solver_cache: &cache
          type: object
          properties: {capacity: *bytes, bytes: *natural, entries: *natural, hits: *natural, misses: *natural, evictions: *natural}
        mesh_cache: *cache
    Warnings:
      type: array
      items:
        type: object
        required: [code, detail]
        properties: {code: {$ref: '#/components/schemas/WarningCode'}, detail: {type: string}}
    WarningCode:
      type: string
      oneOf:
        - {const: already_closed, description: An eye or mouth that a shape closes is closed on the mesh to begin with.}
        - {const: ambiguous_landmarks, description: An inline list was read as positions but also fits as Wrap's triangle coordinates; or a position is not where its vertex or triangle is.}
        - {const: approximate_animation, description: The take needs more morph targets than a GLB gets.}
        - {const: collapsed_node, description: 'A node or joint has a scale of 0, so its vertices were not moved.'}
        - {const: connectivity_mismatch, description: A mesh has the base's vertex order but more or fewer faces.}
        - {const: doubtful_landmark, description: The surfaces and the other landmarks contradict a pair.}
        - {const: doubtful_landmarks, description: Some of the landmarks that were found on a face are guesses.}
        - {const: dropped_data, description: 'The reply''s format cannot hold all that the input had, or an MTL or texture was not sent.'}
        - {const: dropped_markers, description: A marker is missing from every frame and was left out.}
        - {const: expression_kept, description: A VRM has an expression of a new shape's name that does something else.}
        - {const: external_image, description: A glTF links to an image that was not sent.}
        - {const: eyeball_through_skin, description: A cloned shape brings an eyeball through its lid.}
        - {const: far_expression, description: Most of a source or shape lies far from its neutral head. Check units and pose.}
        - {const: far_landmark, description: A landmark or the start of a stroke lies far off its mesh. Check units and pose.}
        - {const: far_markers, description: There is no `rest` and the first frame lies far from the landmarks.}
        - {const: far_mesh, description: The mesh to refit lies far from `before`. Check units and pose.}
        - {const: far_targets, description: 'Most landmarks move over a fifth of the mesh''s size. Check units and pose, or set `align`.'}
        - {const: few_landmarks, description: A transfer has fewer than 12 pairs.}
        - {const: flipped_triangles, description: Some triangles were turned over.}
        - {const: folded_shape, description: A cloned shape folds over far more than its source.}
        - {const: ill_conditioned, description: 'The landmarks were met, but the condition number is above 1e12.'}
        - {const: inside_out, description: 'The whole result is inverted, as by mirrored targets.'}
        - {const: intricate_polygon, description: A polygon is too complex to cut properly; part of it became a fan.}
        - {const: landmarks_pulled_apart, description: A straight-line kernel pulls close landmarks far apart. Try `surface`.}
        - {const: missing_attribute, description: An OBJ face cites a UV or normal that the file lacks.}
        - {const: missing_endsolid, description: A text STL may have been cut short.}
        - {const: missing_markers, description: Gaps in the take were filled in.}
        - {const: mouth_left_sealed, description: No line between the lips could be cut. The text says why.}
        - {const: no_symmetry, description: A shape was mirrored on a mesh that has no face and is not symmetric in x.}
        - {const: open_lid, description: A shape that shuts an eye of the source leaves that of the mesh open.}
        - {const: outside_folder, description: A mesh links to a file outside its folder. Only the command line gives this.}
        - {const: overshoot, description: A vertex moves over three times as far as any landmark.}
        - {const: poor_fit, description: The fitted surface stays far from the other one.}
        - {const: rest_mismatch, description: The rest pose does not resemble the landmarks. Check their order and sides.}
        - {const: sealed_opening, description: The mesh has skin across an opening of the source.}
        - {const: shared_normals, description: One normal serves places that now face different ways.}
        - {const: short_face, description: An OBJ face has fewer than three corners.}
        - {const: stale_normals, description: A PLY's face normals could not be updated.}
        - {const: teeth_through_skin, description: A cloned shape brings teeth through a cheek or the chin.}
        - {const: unplaced_landmark, description: A point without a position was left out along with its partner.}
        - {const: unread_data, description: A file goes on past what its header declares.}
        - {const: unused_field, description: The kernel has no use for `c` or `layers`.}
    Problem:
      type: object
      description: RFC 9457. Programs should read `code`; the wording of `detail` may change.
      required: [type, title, status, code, detail]
      properties:
        type: {const: 'about:blank'}
        title: {type: string, description: The status's reason phrase.}
        status: {type: integer}
        code: {$ref: '#/components/schemas/ErrorCode'}
        detail: {type: string, description: 'The cause, with the field, landmark or line at fault.'}
    ErrorCode:
      type: string
      oneOf:
        - {const: invalid_request, description: '400: The HTTP or multipart framing is wrong.'}
        - {const: invalid_json, description: '400: A text is not JSON.'}
        - {const: unknown_field, description: '400: A field, parameter or part is not one that the operation takes.'}
        - {const: duplicate_field, description: '400: A field or part is given twice.'}
        - {const: missing_field, description: '400: A required field is absent.'}
        - {const: invalid_field, description: '400: A field has the wrong type or value.'}
        - {const: invalid_file, description: '400: A file is empty or malformed.'}
        - {const: unauthorized, description: '401: The bearer token is missing or wrong.'}
        - {const: forbidden, description: '403: The page''s origin, or the name in `Host`, is not in `--cors-origin`.'}
        - {const: not_found, description: '404: There is no such route or stored mesh.'}
        - {const: method_not_allowed, description: '405: The route takes other methods.'}
        - {const: not_acceptable, description: '406: `Accept` rules out every format.'}
        - {const: limit_exceeded, description: '413: An input is past a limit.'}
        - {const: unknown_format, description: '415: A file, glTF extension, `format` or `Content-Encoding` is not supported.'}
        - {const: out_of_range, description: '422: An index points past the end of the mesh or take.'}
        - {const: unknown_name, description: '422: The mesh has no such group or shape, or a list lacks a name that pairing needs.'}
        - {const: count_mismatch, description: '422: Lists or meshes that must match differ in length, or meshes in their vertex order.'}
        - {const: conflicting_landmarks, description: '422: Two landmarks in one place have different targets.'}
        - {const: ill_conditioned, description: '422: The landmarks cannot be met. Lower `c` or add `smoothing`.'}
        - {const: unsolvable, description: '422: The heads cannot be matched, or the result would be out of range.'}
        - {const: no_face, description: '422: No face was found on the mesh. Give some landmarks.'}
        - {const: strict, description: '422: `strict` is set and there was a warning, which the detail gives.'}
        - {const: busy, description: '429: The queue is full, or too many connections are open.'}
        - {const: out_of_memory, description: '429: Other requests hold the memory that this one needs.'}
        - {const: io_error, description: '500: The store cannot be read or written.'}
        - {const: deadline_exceeded, description: '503: The request took longer than `--job-timeout`.'}
        - {const: cancelled, description: '503: The work was called off.'}
        - {const: shutting_down, description: '503: The server is stopping.'}
        - {const: store_full, description: '507: The store''s quota is reached, or its disk is nearly full.'}
        - {const: store_read_only, description: '403: The server may not write to its store.'}
