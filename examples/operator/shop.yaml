apiVersion: example.com/v1
kind: WebApp
metadata:
  name: shop
spec:
  image: nginx:1.27
  replicas: 3
  minAvailable: 2
