apiVersion: memos.example.com/v1
kind: Memo
metadata:
  name: memo-sample
spec:
  # Add fields here.
