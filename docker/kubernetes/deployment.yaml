apiVersion: apps/v1
kind: Deployment
metadata:
  name: facewarp
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: facewarp
      app.kubernetes.io/component: server
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: facewarp
        app.kubernetes.io/component: server
    spec:
      # Otherwise the Service named facewarp sets FACEWARP_PORT to a URL, and the server does not start.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Longer than the delay and the grace together.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: facewarp
              app.kubernetes.io/component: server
      containers:
        - name: facewarp
          image: facewarp
          env:
            # Time for every node and ingress to stop sending requests to a pod that is ending.
            - name: FACEWARP_SHUTDOWN_DELAY
              value: "10"
            - name: FACEWARP_SHUTDOWN_GRACE
              value: "25"
            # No pod starts before this: kubectl create secret generic facewarp --from-literal=token=...
            - name: FACEWARP_TOKEN
              valueFrom:
                secretKeyRef:
                  name: facewarp
                  key: token
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # The server takes its number of workers and its memory budget from the limits.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: store
              mountPath: /var/lib/facewarp
      volumes:
        - name: store
          persistentVolumeClaim:
            claimName: facewarp-store
