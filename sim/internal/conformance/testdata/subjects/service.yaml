resource: services
base:
  apiVersion: v1
  kind: Service
  spec:
    selector: {app: web}
    ports: [{port: 80}]
edits:
  - spec: {type: ClusterIP}
  - spec: {type: NodePort}
  - spec: {type: NodePort, ports: [{port: 80, nodePort: 30007}]}
  - spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}
  - spec: {type: NodePort, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}
  - spec: {type: LoadBalancer}
  - spec: {type: LoadBalancer, externalTrafficPolicy: Local}
  - spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false}
  - spec: {type: LoadBalancer, loadBalancerClass: example.com/lb}
  # A known difference: left in place, the real server hides this policy but keeps it in storage,
  # where it shows in managedFields.
  - spec: {type: ExternalName, externalName: db.example.com, internalTrafficPolicy: null}
  - spec: {type: ExternalName}
  - spec: {type: Sideways}
  - spec: {clusterIP: None}
  - spec: {clusterIP: None, selector: null, ports: null}
  - spec: {clusterIP: None, type: NodePort}
  - spec: {clusterIP: 10.96.0.77}
  - spec: {clusterIP: nonsense}
  - spec: {clusterIP: ""}
  - spec: {clusterIP: null, clusterIPs: null}
  - spec: {ipFamilyPolicy: PreferDualStack}
  - spec: {ipFamilyPolicy: RequireDualStack}
  - spec: {ipFamilies: [IPv6]}
  - spec: {ports: null}
  - spec: {ports: [{name: http, port: 80, targetPort: web}, {name: https, port: 443, targetPort: 8443}]}
  - spec: {ports: [{port: 80}, {port: 443}]}
  - spec: {ports: [{name: a, port: 80}, {name: b, port: 80}]}
  - spec: {ports: [{port: 0}]}
  - spec: {ports: [{port: 80, nodePort: 30008}]}
  - spec: {selector: {app: other}}
  - spec: {sessionAffinity: ClientIP}
  - spec: {sessionAffinity: None}
  - spec: {externalTrafficPolicy: Local}
  - spec: {internalTrafficPolicy: Local, publishNotReadyAddresses: true}
  - spec: {externalIPs: [192.0.2.9]}
  - spec: {loadBalancerSourceRanges: [192.0.2.0/24]}
subresources:
  status:
    - status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
    - status: {loadBalancer: {ingress: null}}
    - status: {conditions: [{type: Ready, status: "True", reason: Ok, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}]}
fieldSelectors: [spec.type=NodePort, spec.clusterIP=None]
