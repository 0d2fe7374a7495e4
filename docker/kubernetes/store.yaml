# Every replica mounts this, so it needs a storage class with ReadWriteMany, such as NFS or CephFS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: facewarp-store
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
