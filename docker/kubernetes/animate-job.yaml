# Splits one long animation by frame range. Each pod computes its piece with the command line and needs no server.
# Set the image, the claim, workingDir, FRAMES, and PIECES with completions. Then: kubectl create -f animate-job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: facewarp-animate-
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 8
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # Wrong usage, bad input and unsolvable landmarks would only fail again.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2, 3, 4]
  template:
    metadata:
      labels:
        app.kubernetes.io/name: facewarp
        app.kubernetes.io/component: animate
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
        - name: animate
          image: registry.example.com/facewarp:latest
          # Holds request.json and the files that it cites, and gets the pieces. User 10001 must be able to write here.
          workingDir: /shots/shot010
          env:
            # The frames in the take. The last piece runs to the take's end, so too low a number loses nothing.
            - name: FRAMES
              value: "10000"
            # The same as completions.
            - name: PIECES
              value: "8"
          command:
            - /bin/sh
            - -euc
            - |
              next=$((JOB_COMPLETION_INDEX + 1))
              first=$((FRAMES * JOB_COMPLETION_INDEX / PIECES))
              count=$((FRAMES * next / PIECES - first))
              if [ "$next" -lt "$PIECES" ]; then
                [ "$count" -gt 0 ] || exit 0
                set -- --count "$count"
              fi
              exec facewarp animate --request request.json --first "$first" "$@" -o "$(printf 'from_%07d.pc2' "$first")"
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: shots
              mountPath: /shots
      volumes:
        - name: shots
          persistentVolumeClaim:
            claimName: shots
