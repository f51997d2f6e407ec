version: 1
main: github.com/ray-project/kuberay/ray-operator
# KubeRay asks each cluster's dashboard about its applications and jobs, and the head Pod whether it can serve.
fakes:
- service: "*-head-svc"
  answers:
  - {method: GET, path: /api/serve/applications/, body: '{"applications": {"shop": {"status": "RUNNING"}}}'}
  - {method: GET, path: /api/jobs/*, body: '{"status": "SUCCEEDED"}'}
  - {body: '{}'}
- pods: {ray.io/node-type: head}
  port: 8000
  answers: [{body: success}]
