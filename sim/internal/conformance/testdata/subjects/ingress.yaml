resource: ingresses
base:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  spec:
    defaultBackend: {service: {name: web, port: {number: 80}}}
edits:
  - spec: {defaultBackend: null}
  - spec: {defaultBackend: {service: {port: {name: http}}}}
  - spec: {defaultBackend: {service: {port: null}}}
  - spec: {ingressClassName: edge, tls: [{hosts: [shop.example.com], secretName: tls}]}
  - spec: {rules: [{host: "*.example.com", http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}}]}
  - spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: web, port: {number: 80}}}}]}}]}
  - spec: {rules: [{http: {paths: [{path: relative, pathType: Exact, backend: {}}]}}]}
  - spec: {rules: [{host: Not_A_Host}]}
subresources:
  status:
    - status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
probed: {spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}
