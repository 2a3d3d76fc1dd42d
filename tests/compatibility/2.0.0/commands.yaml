# From release 2.0.0, by tests/compatibility/record.py. Do not edit.
application-connector:
  --version: {default: false, switch: true}
  --install-completion: {default: null, switch: true}
  --show-completion: {default: null, switch: true}
application-connector run:
  --kubeconfig: {default: null}
  --context: {default: null}
  --leader-elect: {default: false, switch: true}
  --health-probe-bind-address: {default: ':8081'}
  --metrics-bind-address: {default: ':8080'}
  --zap-log-level: {default: info}
  --zap-encoder: {default: ''}
  --zap-stacktrace-level: {default: ''}
  --zap-time-encoding: {default: ''}
  --zap-devel: {default: false, switch: true}
application-connector sandbox:
  --without:
    default: null
    repeats: true
    choices: [istio, cert-manager, shoot-info]
  --once: {default: false, switch: true}
  --fleet: {default: false, switch: true}
application-connector render:
  --file: {default: null}
  -f: {default: null}
  --domain: {default: null}
  --output:
    default: yaml
    choices: [yaml, json]
  -o:
    default: yaml
    choices: [yaml, json]
application-connector manifests:
  --image: {default: null}
  --monitoring: {default: false, switch: true}
application-connector status:
  --watch: {default: false, switch: true}
  -w: {default: false, switch: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector diff:
  --file: {default: null}
  -f: {default: null}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector diagnose:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector gather:
  --output: {default: null, required: true}
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector backup:
  --output: {default: null, required: true}
  -o: {default: null, required: true}
  --no-secrets: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector restore:
  argument 1: {default: null, required: true}
  --dry-run: {default: false, switch: true}
  --overwrite: {default: false, switch: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector module: {}
application-connector module build:
  --output: {default: null, required: true}
  --image: {default: null}
  --base-url: {default: null}
application-connector catalog: {}
application-connector catalog serve:
  --bind-address: {default: ':8080'}
  --health-probe-bind-address: {default: '0'}
  --metrics-bind-address: {default: '0'}
  --zap-log-level: {default: info}
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector catalog list:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector fleet: {}
application-connector fleet init:
  --image: {default: null}
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector fleet join:
  argument 1: {default: null, required: true}
  --hub-kubeconfig: {default: null, required: true}
  --hub-context: {default: null}
  --label: {default: null, repeats: true}
  --allow: {default: null, repeats: true}
  --hub-url: {default: null}
  --image: {default: null}
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector fleet leave:
  argument 1: {default: null, required: true}
  --hub-kubeconfig: {default: null, required: true}
  --hub-context: {default: null}
  --hub-only: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector fleet status:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
application-connector fleet hub:
  --kubeconfig: {default: null}
  --context: {default: null}
  --leader-elect: {default: false, switch: true}
  --health-probe-bind-address: {default: ':8081'}
  --metrics-bind-address: {default: ':8080'}
  --zap-log-level: {default: info}
application-connector fleet sync:
  --kubeconfig: {default: null}
  --context: {default: null}
  --leader-elect: {default: false, switch: true}
  --health-probe-bind-address: {default: ':8081'}
  --metrics-bind-address: {default: ':8080'}
  --zap-log-level: {default: info}
