# Made by `npm run generate`. Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-fixed-type-encryptedsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - k8s.amaiz.com
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - encryptedsecrets
  matchConditions:
    - name: never-recreated
      expression: (has(object.metadata) && object.metadata != null && has(object.metadata.annotations) && object.metadata.annotations != null && 'sealwright.dev/recreate' in object.metadata.annotations && object.metadata.annotations['sealwright.dev/recreate'] == 'never')
  variables:
    - name: before
      expression: "has(oldObject.type) && oldObject.type != null && oldObject.type != '' ? oldObject.type : 'Opaque'"
    - name: after
      expression: "has(object.type) && object.type != null && object.type != '' ? object.type : 'Opaque'"
  validations:
    - expression: variables.before == variables.after
      messageExpression: "'the type cannot change from ' + string(variables.before) + ' to ' + string(variables.after) + ': that needs the Secret to be recreated, and sealwright.dev/recreate is \"never\". Remove that annotation, or use a new name.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-fixed-type-encryptedsecrets
spec:
  policyName: sealwright-fixed-type-encryptedsecrets
  validationActions:
    - Deny
