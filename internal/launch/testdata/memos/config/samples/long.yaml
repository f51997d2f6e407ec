apiVersion: memos.example.com/v1
kind: Memo
metadata:
  name: long
spec:
  text: This text is longer than the schema allows, so the cluster refuses it.
