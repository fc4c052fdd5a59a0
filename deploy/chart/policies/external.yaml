# Made by `npm run generate`. Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-fixed-type-externalsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - externalsecrets
  matchConditions:
    - name: never-recreated
      expression: (has(object.metadata) && object.metadata != null && has(object.metadata.annotations) && object.metadata.annotations != null && 'sealwright.dev/recreate' in object.metadata.annotations && object.metadata.annotations['sealwright.dev/recreate'] == 'never') || (has(object.spec) && object.spec != null && has(object.spec.target) && object.spec.target != null && has(object.spec.target.template) && object.spec.target.template != null && has(object.spec.target.template.metadata) && object.spec.target.template.metadata != null && has(object.spec.target.template.metadata.annotations) && object.spec.target.template.metadata.annotations != null && 'sealwright.dev/recreate' in object.spec.target.template.metadata.annotations && object.spec.target.template.metadata.annotations['sealwright.dev/recreate'] == 'never')
  variables:
    - name: before
      expression: "has(oldObject.spec) && oldObject.spec != null && has(oldObject.spec.target) && oldObject.spec.target != null && has(oldObject.spec.target.template) && oldObject.spec.target.template != null && has(oldObject.spec.target.template.type) && oldObject.spec.target.template.type != null && oldObject.spec.target.template.type != '' ? oldObject.spec.target.template.type : 'Opaque'"
    - name: after
      expression: "has(object.spec) && object.spec != null && has(object.spec.target) && object.spec.target != null && has(object.spec.target.template) && object.spec.target.template != null && has(object.spec.target.template.type) && object.spec.target.template.type != null && object.spec.target.template.type != '' ? object.spec.target.template.type : variables.before"
  validations:
    - expression: variables.before == variables.after
      messageExpression: "'the type cannot change from ' + string(variables.before) + ' to ' + string(variables.after) + ': that needs the Secret to be recreated, and sealwright.dev/recreate is \"never\". Remove that annotation, or use a new name.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-fixed-type-externalsecrets
spec:
  policyName: sealwright-fixed-type-externalsecrets
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-fixed-type-clusterexternalsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - clusterexternalsecrets
  matchConditions:
    - name: never-recreated
      expression: (has(object.metadata) && object.metadata != null && has(object.metadata.annotations) && object.metadata.annotations != null && 'sealwright.dev/recreate' in object.metadata.annotations && object.metadata.annotations['sealwright.dev/recreate'] == 'never') || (has(object.spec) && object.spec != null && has(object.spec.externalSecretMetadata) && object.spec.externalSecretMetadata != null && has(object.spec.externalSecretMetadata.annotations) && object.spec.externalSecretMetadata.annotations != null && 'sealwright.dev/recreate' in object.spec.externalSecretMetadata.annotations && object.spec.externalSecretMetadata.annotations['sealwright.dev/recreate'] == 'never') || (has(object.spec) && object.spec != null && has(object.spec.externalSecretSpec) && object.spec.externalSecretSpec != null && has(object.spec.externalSecretSpec.target) && object.spec.externalSecretSpec.target != null && has(object.spec.externalSecretSpec.target.template) && object.spec.externalSecretSpec.target.template != null && has(object.spec.externalSecretSpec.target.template.metadata) && object.spec.externalSecretSpec.target.template.metadata != null && has(object.spec.externalSecretSpec.target.template.metadata.annotations) && object.spec.externalSecretSpec.target.template.metadata.annotations != null && 'sealwright.dev/recreate' in object.spec.externalSecretSpec.target.template.metadata.annotations && object.spec.externalSecretSpec.target.template.metadata.annotations['sealwright.dev/recreate'] == 'never')
  variables:
    - name: before
      expression: "has(oldObject.spec) && oldObject.spec != null && has(oldObject.spec.externalSecretSpec) && oldObject.spec.externalSecretSpec != null && has(oldObject.spec.externalSecretSpec.target) && oldObject.spec.externalSecretSpec.target != null && has(oldObject.spec.externalSecretSpec.target.template) && oldObject.spec.externalSecretSpec.target.template != null && has(oldObject.spec.externalSecretSpec.target.template.type) && oldObject.spec.externalSecretSpec.target.template.type != null && oldObject.spec.externalSecretSpec.target.template.type != '' ? oldObject.spec.externalSecretSpec.target.template.type : 'Opaque'"
    - name: after
      expression: "has(object.spec) && object.spec != null && has(object.spec.externalSecretSpec) && object.spec.externalSecretSpec != null && has(object.spec.externalSecretSpec.target) && object.spec.externalSecretSpec.target != null && has(object.spec.externalSecretSpec.target.template) && object.spec.externalSecretSpec.target.template != null && has(object.spec.externalSecretSpec.target.template.type) && object.spec.externalSecretSpec.target.template.type != null && object.spec.externalSecretSpec.target.template.type != '' ? object.spec.externalSecretSpec.target.template.type : variables.before"
  validations:
    - expression: variables.before == variables.after
      messageExpression: "'the type cannot change from ' + string(variables.before) + ' to ' + string(variables.after) + ': that needs the Secret to be recreated, and sealwright.dev/recreate is \"never\". Remove that annotation, or use a new name.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-fixed-type-clusterexternalsecrets
spec:
  policyName: sealwright-fixed-type-clusterexternalsecrets
  validationActions:
    - Deny
