unjudged: the real control plane has no scheduler
steps:
  - say: No node fits
    create:
      - {apiVersion: v1, kind: Pod, metadata: {name: picky}, spec: {nodeSelector: {disk: ssd}, containers: [{name: main, image: v1}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: gated}, spec: {schedulingGates: [{name: example.com/wait}], containers: [{name: main, image: v1}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: foreign}, spec: {schedulerName: other, containers: [{name: main, image: v1}]}}
  - say: A new node does
    create:
      - {apiVersion: v1, kind: Node, metadata: {name: fast, labels: {disk: ssd}}}
  - say: A cordon empties no node
    patch: v1 Node fast
    with: {spec: {unschedulable: true}}
  - say: An ungated Pod avoids the cordoned node
    patch: v1 Pod gated
    with: {spec: {schedulingGates: null}}
  - say: A Pod goes with its node
    delete: v1 Node fast
