# Made by `npm run generate`. Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-valid-externalsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - externalsecrets
  matchConditions:
    - name: spec-changes
      expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: spec
      expression: dyn(object).?spec.orValue({})
  validations:
    - expression: size(dyn(variables.spec).?data.orValue([])) + size(dyn(variables.spec).?dataFrom.orValue([])) > 0
      message: Set data or dataFrom.
    - expression: dyn(variables.spec).?target.?deletionPolicy.orValue('Retain') != 'Delete' || dyn(variables.spec).?target.?creationPolicy.orValue('Owner') in ['Owner', 'Orphan']
      message: deletionPolicy Delete needs a Secret of its own, which only creationPolicy Owner or Orphan gives. Use Merge.
    - expression: dyn(variables.spec).?target.?deletionPolicy.orValue('Retain') != 'Merge' || dyn(variables.spec).?target.?creationPolicy.orValue('Owner') != 'None'
      message: deletionPolicy Merge needs a creationPolicy other than None.
    - expression: dyn(variables.spec).?refreshInterval.orValue('0').matches(r'^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$')
      message: refreshInterval must be a duration such as 90s, 15m or 24h. There is no unit for days.
    - expression: dyn(variables.spec).?target.?manifest.?kind.orValue('Secret') != 'Secret' || dyn(variables.spec).?target.?template.?templateFrom.orValue([]).all(from, from.?target.orValue('').matches('^(?i)(|data|labels|annotations)$'))
      message: each templateFrom target must be Data, Labels or Annotations.
    - expression: dyn(variables.spec).?syncWindows.?windows.orValue([]).all(span, span.duration.matches(r'^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$'))
      message: each sync window's duration must be a duration such as 90s, 15m or 24h. There is no unit for days.
    - expression: dyn(variables.spec).?data.orValue([]).all(entry, entry.secretKey.matches(r'^[-.\w]{1,253}$') && !entry.secretKey.matches(r'^\.(\.|$)'))
      message: a secretKey may hold only letters, digits and -._
    - expression: dyn(variables.spec).?target.?deletionPolicy.orValue('Retain') != 'Retain' || size(dyn(variables.spec).?data.orValue([])) > 200 || dyn(variables.spec).?data.orValue([]).all(entry, dyn(variables.spec).data.exists_one(other, other.secretKey == entry.secretKey))
      message: data repeats a secretKey. Remove one of the two.
    - expression: dyn(variables.spec).?data.orValue([]).all(entry, !entry.?sourceRef.?generatorRef.hasValue())
      message: an entry of data has a generatorRef, which works only in dataFrom.
    - expression: dyn(variables.spec).?data.orValue([]).all(entry, entry.?sourceRef.?storeRef.or(dyn(variables.spec).?secretStoreRef).?name.orValue('') != '')
      message: an entry of data names no store. Set secretStoreRef or its sourceRef.storeRef.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, [has(entry.extract), has(entry.find), entry.?sourceRef.?generatorRef.hasValue()].exists_one(chosen, chosen))
      message: each entry of dataFrom needs exactly one of extract, find and sourceRef.generatorRef.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, entry.?sourceRef.?generatorRef.hasValue() || entry.?sourceRef.?storeRef.or(dyn(variables.spec).?secretStoreRef).?name.orValue('') != '')
      message: an entry of dataFrom names no store. Set secretStoreRef or its sourceRef.storeRef.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, !has(entry.find) || has(entry.find.name) || has(entry.find.tags) || entry.find.?path.orValue('') != '')
      message: each find needs a name, tags or a path.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, entry.?rewrite.orValue([]).all(step, step.?merge.?strategy.orValue('') != 'JSON' || step.?merge.?into.orValue('') != ''))
      message: a JSON merge needs "into".
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, ''.matches(entry.?find.?name.?regexp.orValue('')) in [true, false] && entry.?rewrite.orValue([]).all(step, ''.matches(step.?regexp.?source.orValue('')) in [true, false]))
      message: a regular expression is not valid.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-valid-externalsecrets
spec:
  policyName: sealwright-valid-externalsecrets
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-valid-clusterexternalsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - clusterexternalsecrets
  matchConditions:
    - name: spec-changes
      expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: spec
      expression: dyn(object).?spec.?externalSecretSpec.orValue({})
  validations:
    - expression: size(dyn(variables.spec).?data.orValue([])) + size(dyn(variables.spec).?dataFrom.orValue([])) > 0
      message: Set data or dataFrom.
    - expression: dyn(variables.spec).?target.?deletionPolicy.orValue('Retain') != 'Delete' || dyn(variables.spec).?target.?creationPolicy.orValue('Owner') in ['Owner', 'Orphan']
      message: deletionPolicy Delete needs a Secret of its own, which only creationPolicy Owner or Orphan gives. Use Merge.
    - expression: dyn(variables.spec).?target.?deletionPolicy.orValue('Retain') != 'Merge' || dyn(variables.spec).?target.?creationPolicy.orValue('Owner') != 'None'
      message: deletionPolicy Merge needs a creationPolicy other than None.
    - expression: dyn(variables.spec).?refreshInterval.orValue('0').matches(r'^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$')
      message: refreshInterval must be a duration such as 90s, 15m or 24h. There is no unit for days.
    - expression: dyn(variables.spec).?target.?manifest.?kind.orValue('Secret') != 'Secret' || dyn(variables.spec).?target.?template.?templateFrom.orValue([]).all(from, from.?target.orValue('').matches('^(?i)(|data|labels|annotations)$'))
      message: each templateFrom target must be Data, Labels or Annotations.
    - expression: dyn(variables.spec).?syncWindows.?windows.orValue([]).all(span, span.duration.matches(r'^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$'))
      message: each sync window's duration must be a duration such as 90s, 15m or 24h. There is no unit for days.
    - expression: dyn(variables.spec).?data.orValue([]).all(entry, entry.secretKey.matches(r'^[-.\w]{1,253}$') && !entry.secretKey.matches(r'^\.(\.|$)'))
      message: a secretKey may hold only letters, digits and -._
    - expression: dyn(variables.spec).?target.?deletionPolicy.orValue('Retain') != 'Retain' || size(dyn(variables.spec).?data.orValue([])) > 200 || dyn(variables.spec).?data.orValue([]).all(entry, dyn(variables.spec).data.exists_one(other, other.secretKey == entry.secretKey))
      message: data repeats a secretKey. Remove one of the two.
    - expression: dyn(variables.spec).?data.orValue([]).all(entry, !entry.?sourceRef.?generatorRef.hasValue())
      message: an entry of data has a generatorRef, which works only in dataFrom.
    - expression: dyn(variables.spec).?data.orValue([]).all(entry, entry.?sourceRef.?storeRef.or(dyn(variables.spec).?secretStoreRef).?name.orValue('') != '')
      message: an entry of data names no store. Set secretStoreRef or its sourceRef.storeRef.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, [has(entry.extract), has(entry.find), entry.?sourceRef.?generatorRef.hasValue()].exists_one(chosen, chosen))
      message: each entry of dataFrom needs exactly one of extract, find and sourceRef.generatorRef.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, entry.?sourceRef.?generatorRef.hasValue() || entry.?sourceRef.?storeRef.or(dyn(variables.spec).?secretStoreRef).?name.orValue('') != '')
      message: an entry of dataFrom names no store. Set secretStoreRef or its sourceRef.storeRef.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, !has(entry.find) || has(entry.find.name) || has(entry.find.tags) || entry.find.?path.orValue('') != '')
      message: each find needs a name, tags or a path.
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, entry.?rewrite.orValue([]).all(step, step.?merge.?strategy.orValue('') != 'JSON' || step.?merge.?into.orValue('') != ''))
      message: a JSON merge needs "into".
    - expression: dyn(variables.spec).?dataFrom.orValue([]).all(entry, ''.matches(entry.?find.?name.?regexp.orValue('')) in [true, false] && entry.?rewrite.orValue([]).all(step, ''.matches(step.?regexp.?source.orValue('')) in [true, false]))
      message: a regular expression is not valid.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-valid-clusterexternalsecrets
spec:
  policyName: sealwright-valid-clusterexternalsecrets
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-valid-pushsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - pushsecrets
  matchConditions:
    - name: spec-changes
      expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: spec
      expression: dyn(object).?spec.orValue({})
  validations:
    - expression: "[dyn(variables.spec).?selector.?secret.?name.orValue('') != '', dyn(variables.spec).?selector.?secret.?selector.hasValue(), dyn(variables.spec).?selector.?generatorRef.hasValue()].exists_one(chosen, chosen)"
      message: selector needs exactly one of secret.name, secret.selector and generatorRef.
    - expression: size(dyn(variables.spec).?secretStoreRefs.orValue([])) > 0 && dyn(variables.spec).?secretStoreRefs.orValue([]).all(store, store.?name.orValue('') != '' || has(store.labelSelector))
      message: secretStoreRefs needs an entry, and each entry a name or a labelSelector.
    - expression: dyn(variables.spec).?refreshInterval.orValue('0').matches(r'^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$')
      message: refreshInterval must be a duration such as 90s, 15m or 24h. There is no unit for days.
    - expression: dyn(variables.spec).?template.?templateFrom.orValue([]).all(from, from.?target.orValue('').matches('^(?i)(|data|labels|annotations)$'))
      message: each templateFrom target must be Data, Labels or Annotations.
    - expression: dyn(variables.spec).?dataTo.orValue([]).all(entry, entry.?remoteKey.orValue('') == '' || size(entry.?rewrite.orValue([])) == 0)
      message: an entry of dataTo may have remoteKey or rewrite, not both.
    - expression: dyn(variables.spec).?dataTo.orValue([]).all(entry, entry.?storeRef.?name.orValue('') == '' || dyn(variables.spec).secretStoreRefs.exists(store, store.kind == entry.storeRef.kind && (has(store.labelSelector) || store.?name.orValue('') == entry.storeRef.name)))
      message: the storeRef of each entry of dataTo must be one of secretStoreRefs.
    - expression: dyn(variables.spec).?dataTo.orValue([]).all(entry, ''.matches(entry.?match.?regexp.orValue('')) in [true, false] && entry.?rewrite.orValue([]).all(step, ''.matches(step.?regexp.?source.orValue('')) in [true, false]))
      message: a regular expression is not valid.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-valid-pushsecrets
spec:
  policyName: sealwright-valid-pushsecrets
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-valid-clusterpushsecrets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - clusterpushsecrets
  matchConditions:
    - name: spec-changes
      expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: spec
      expression: dyn(object).?spec.?pushSecretSpec.orValue({})
  validations:
    - expression: "[dyn(variables.spec).?selector.?secret.?name.orValue('') != '', dyn(variables.spec).?selector.?secret.?selector.hasValue(), dyn(variables.spec).?selector.?generatorRef.hasValue()].exists_one(chosen, chosen)"
      message: selector needs exactly one of secret.name, secret.selector and generatorRef.
    - expression: size(dyn(variables.spec).?secretStoreRefs.orValue([])) > 0 && dyn(variables.spec).?secretStoreRefs.orValue([]).all(store, store.?name.orValue('') != '' || has(store.labelSelector))
      message: secretStoreRefs needs an entry, and each entry a name or a labelSelector.
    - expression: dyn(variables.spec).?refreshInterval.orValue('0').matches(r'^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$')
      message: refreshInterval must be a duration such as 90s, 15m or 24h. There is no unit for days.
    - expression: dyn(variables.spec).?template.?templateFrom.orValue([]).all(from, from.?target.orValue('').matches('^(?i)(|data|labels|annotations)$'))
      message: each templateFrom target must be Data, Labels or Annotations.
    - expression: dyn(variables.spec).?dataTo.orValue([]).all(entry, entry.?remoteKey.orValue('') == '' || size(entry.?rewrite.orValue([])) == 0)
      message: an entry of dataTo may have remoteKey or rewrite, not both.
    - expression: dyn(variables.spec).?dataTo.orValue([]).all(entry, entry.?storeRef.?name.orValue('') == '' || dyn(variables.spec).secretStoreRefs.exists(store, store.kind == entry.storeRef.kind && (has(store.labelSelector) || store.?name.orValue('') == entry.storeRef.name)))
      message: the storeRef of each entry of dataTo must be one of secretStoreRefs.
    - expression: dyn(variables.spec).?dataTo.orValue([]).all(entry, ''.matches(entry.?match.?regexp.orValue('')) in [true, false] && entry.?rewrite.orValue([]).all(step, ''.matches(step.?regexp.?source.orValue('')) in [true, false]))
      message: a regular expression is not valid.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-valid-clusterpushsecrets
spec:
  policyName: sealwright-valid-clusterpushsecrets
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-valid-secretstores
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - secretstores
  matchConditions:
    - name: spec-changes
      expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: spec
      expression: dyn(object).?spec.orValue({})
  validations:
    - expression: size(dyn(variables.spec).?provider.orValue({})) == 1
      message: spec.provider needs exactly one provider.
    - expression: dyn(variables.spec).?conditions.orValue([]).all(entry, entry.?namespaceRegexes.orValue([]).all(pattern, ''.matches(pattern) in [true, false]))
      message: a regular expression is not valid.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-valid-secretstores
spec:
  policyName: sealwright-valid-secretstores
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sealwright-valid-clustersecretstores
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - external-secrets.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - clustersecretstores
  matchConditions:
    - name: spec-changes
      expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: spec
      expression: dyn(object).?spec.orValue({})
  validations:
    - expression: size(dyn(variables.spec).?provider.orValue({})) == 1
      message: spec.provider needs exactly one provider.
    - expression: dyn(variables.spec).?conditions.orValue([]).all(entry, entry.?namespaceRegexes.orValue([]).all(pattern, ''.matches(pattern) in [true, false]))
      message: a regular expression is not valid.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sealwright-valid-clustersecretstores
spec:
  policyName: sealwright-valid-clustersecretstores
  validationActions:
    - Deny
