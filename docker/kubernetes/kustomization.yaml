# kubectl create secret generic facewarp --from-literal=token="$(openssl rand -hex 32)"
# kubectl apply -k docker/kubernetes
# The two Jobs are not listed, since each is started when there is work for it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - store.yaml
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  # Name the image that you built and pushed.
  - name: facewarp
    newName: registry.example.com/facewarp
    newTag: latest
