apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, shortNames: [wg], categories: [all, toys]}
  versions:
    - name: v1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - {rule: "self.metadata.name != 'nameless'", message: needs a real name}
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: self.replicas <= 10, message: too many replicas}
              properties:
                replicas: {type: integer, default: 1}
                colour:
                  type: string
                  x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]
                parts:
                  type: array
                  items: {type: object, properties: {name: {type: string}}}
                limits:
                  type: object
                  additionalProperties:
                    type: integer
                    x-kubernetes-validations: [{rule: self > 0, message: must be positive}]
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
      subresources:
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      selectableFields: [{jsonPath: .spec.colour}]
      additionalPrinterColumns:
        - {name: Replicas, type: integer, jsonPath: .spec.replicas}
        - {name: Colour, type: string, jsonPath: .spec.colour, priority: 1}
    - name: v1beta1
      served: true
      storage: false
      schema: *schema
      selectableFields: [{jsonPath: .spec.colour}]
