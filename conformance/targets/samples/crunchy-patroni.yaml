# Patroni would make this object, but a simulated member can only patch.
apiVersion: v1
kind: Endpoints
metadata: {name: ledger-ha-config}
