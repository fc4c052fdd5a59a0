# Made by `npm run generate`. Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-fixed-type-sealedsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - bitnami.com
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - sealedsecrets
  matchConditions:
    - name: never-recreated
      expression: (has(object.metadata) && object.metadata != null && has(object.metadata.annotations) && object.metadata.annotations != null && 'sealwright.dev/recreate' in object.metadata.annotations && object.metadata.annotations['sealwright.dev/recreate'] == 'never') || (has(object.spec) && object.spec != null && has(object.spec.template) && object.spec.template != null && has(object.spec.template.metadata) && object.spec.template.metadata != null && has(object.spec.template.metadata.annotations) && object.spec.template.metadata.annotations != null && 'sealwright.dev/recreate' in object.spec.template.metadata.annotations && object.spec.template.metadata.annotations['sealwright.dev/recreate'] == 'never')
  variables:
    - name: before
      expression: "has(oldObject.spec) && oldObject.spec != null && has(oldObject.spec.template) && oldObject.spec.template != null && has(oldObject.spec.template.type) && oldObject.spec.template.type != null && oldObject.spec.template.type != '' ? oldObject.spec.template.type : 'Opaque'"
    - name: after
      expression: "has(object.spec) && object.spec != null && has(object.spec.template) && object.spec.template != null && has(object.spec.template.type) && object.spec.template.type != null && object.spec.template.type != '' ? object.spec.template.type : 'Opaque'"
  validations:
    - expression: variables.before == variables.after
      messageExpression: "'the type cannot change from ' + string(variables.before) + ' to ' + string(variables.after) + ': that needs the Secret to be recreated, and sealwright.dev/recreate is \"never\". Remove that annotation, or use a new name.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-fixed-type-sealedsecrets
spec:
  policyName: sealwright-fixed-type-sealedsecrets
  validationActions:
    - Deny
