- path: test.seatrial.dev/v1/widgets
  weight: 10
  with: [test.seatrial.dev/v1beta1/widgets]
  scale: true
  table: true
  sample:
    spec: {class: small, colour: red, most: 9, ports: [{name: web}, {name: admin, port: 81}]}
  selectors: [spec.colour=red, spec.colour!=blue]
  variants:
    - spec: {replicas: 3}
    - spec: {replicas: 10}
    - spec: {replicas: null, most: null}
    - spec: {colour: blue, weight: 1.5}
    - spec: {weight: 2}
    - spec: {class: large}
    - spec: {extra: {any: [thing], nested: {deep: 1}}}
    - spec: {unknown: 1}
    - spec: {ports: [{name: sql, port: 5432}]}
    - spec: null
  statuses:
    - status: {phase: Ready, replicas: 1, selector: app=a}
    - status: {phase: Growing, unknown: 1}
    - status: {phase: MuchTooLongAPhase}
    - status: {replicas: -1}
    - status: null

- path: test.seatrial.dev/v1beta1/widgets
  weight: 1
  with: [test.seatrial.dev/v1/widgets]
  sample:
    spec: {replicas: 2, legacy: old}
  variants:
    - spec: {replicas: -1}
    - spec: {colour: red}
