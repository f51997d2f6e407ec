resource: secrets
base:
  apiVersion: v1
  kind: Secret
  data: {a: MQ==}
edits:
  - data: {a: Mg==}
  - data: {a: "not base64"}
  - data: null
  - stringData: {a: text, b: more}
  - stringData: {"bad key": x}
  - immutable: true
  - type: example.com/own
  - type: kubernetes.io/tls
  - {type: kubernetes.io/tls, stringData: {tls.crt: "", tls.key: ""}}
  - type: kubernetes.io/basic-auth
  - {type: kubernetes.io/basic-auth, stringData: {username: u}}
  - type: kubernetes.io/ssh-auth
  - type: kubernetes.io/service-account-token
  - {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}
  - {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{"}}
fieldSelectors: [type=Opaque]
