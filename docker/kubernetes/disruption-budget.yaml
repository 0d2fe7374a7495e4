apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: facewarp
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: facewarp
      app.kubernetes.io/component: server
