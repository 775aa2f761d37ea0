apiVersion: example.com/v1
kind: Website
metadata:
  name: hello
spec:
  replicas: 2
