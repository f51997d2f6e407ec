apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets, shortNames: [gd], categories: [things]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: &subresources
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
      selectableFields: &fields [{jsonPath: .spec.color}, {jsonPath: .spec.replicas}]
      additionalPrinterColumns:
        - {name: Color, type: string, jsonPath: .spec.color}
        - {name: Replicas, type: integer, jsonPath: .spec.replicas, priority: 1}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [color]
              x-kubernetes-validations:
                - {rule: "!has(self.limit) || self.replicas <= self.limit", message: replicas exceed the limit, fieldPath: .replicas}
              properties:
                color: {type: string, enum: [red, green, blue]}
                replicas: {type: integer, minimum: 0, default: 1}
                limit: {type: integer}
                ratio: {type: number}
                serial:
                  type: string
                  pattern: "^[a-z]+$"
                  maxLength: 8
                  x-kubernetes-validations: [{rule: self == oldSelf, message: serial is immutable}]
                since: {type: string, format: date-time}
                note: {type: string, nullable: true}
                size: {x-kubernetes-int-or-string: true}
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                steps: {type: array, items: {type: string}, maxItems: 2}
                settings: {type: object, additionalProperties: {type: string}}
                selector: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                tuning:
                  type: object
                  default: {}
                  properties:
                    level: {type: integer, default: 3}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      port: {type: integer, default: 80}
            status:
              type: object
              properties:
                replicas: {type: integer, minimum: 0}
                selector: {type: string}
                phase: {type: string, enum: [New, Done], default: New}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
    - name: v2
      served: true
      storage: false
      subresources: *subresources
      selectableFields: *fields
      schema: *schema
