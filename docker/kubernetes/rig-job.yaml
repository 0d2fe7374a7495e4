# Rigs a folder of characters. Each pod takes one shard of it with the command line, and needs no server.
# Set the image, the claim and workingDir. Then: kubectl create -f rig-job.yaml
# A new Job skips what is done. Each pod's log ends with its summary. It needs Kubernetes 1.29 or later.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: facewarp-rig-
spec:
  completionMode: Indexed
  # The same as the count in --shard.
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # A bad file would only fail again. The rest of its shard is done by then, and the other shards go on.
      - action: FailIndex
        onExitCodes:
          operator: In
          values: [3]
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
  template:
    metadata:
      labels:
        app.kubernetes.io/name: facewarp
        app.kubernetes.io/component: rig
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rig
          image: registry.example.com/facewarp:latest
          # Holds the folder characters, and gets rigged and reports. User 10001 must be able to write here.
          workingDir: /assets
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          args: [rig, characters, -o, rigged, --report, reports, --preview, reports, --shard, $(INDEX)/8]
          # The command takes from the limits how many files it works on at once.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: assets
              mountPath: /assets
      volumes:
        - name: assets
          persistentVolumeClaim:
            claimName: assets
