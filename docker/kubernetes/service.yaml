apiVersion: v1
kind: Service
metadata:
  name: facewarp
spec:
  selector:
    app.kubernetes.io/name: facewarp
    app.kubernetes.io/component: server
  ports:
    - name: http
      port: 8080
      targetPort: http
