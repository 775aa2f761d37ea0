apiVersion: v1
kind: Pod
metadata:
  name: pinned
  namespace: shop
spec:
  containers:
    - name: web
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: floating
  namespace: shop
spec:
  containers:
    - name: web
      image: nginx:latest
