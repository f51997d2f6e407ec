apiVersion: example.com/v1
kind: WebApp
metadata:
  name: shop
spec:
  replicas: 2
  image: nginx:1.29
