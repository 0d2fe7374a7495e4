apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: facewarp
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: facewarp
  minReplicas: 3
  maxReplicas: 20
  # Memory is no sign of load, since the caches keep it full.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
