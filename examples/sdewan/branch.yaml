# A branch office's router: two uplinks, a closed firewall and a tunnel to the head office.
# It needs a CNF Deployment in the same namespace, labelled sdewanPurpose=branch and attached to the
# networks ovn-net1 and ovn-net2.
apiVersion: batch.sdewan.akraino.org/v1alpha1
kind: Mwan3Policy
metadata:
  name: failover
  labels: { sdewanPurpose: branch }
spec:
  members:
    - { network: ovn-net1, metric: 1, weight: 1 }
    - { network: ovn-net2, metric: 2, weight: 1 }
---
apiVersion: batch.sdewan.akraino.org/v1alpha1
kind: FirewallZone
metadata:
  name: wan
  labels: { sdewanPurpose: branch }
spec:
  network: [ovn-net1, ovn-net2]
  masq: "1"
  output: ACCEPT
---
apiVersion: batch.sdewan.akraino.org/v1alpha1
kind: FirewallRule
metadata:
  name: drop-rest
  labels: { sdewanPurpose: branch }
  annotations: { sdewan.kubeloop.io/order: "100" }
spec: { src: wan, proto: all, target: DROP }
---
apiVersion: batch.sdewan.akraino.org/v1alpha1
kind: FirewallRule
metadata:
  name: allow-ike
  labels: { sdewanPurpose: branch }
spec: { src: wan, proto: udp, dest_port: "4500", target: ACCEPT }
---
apiVersion: batch.sdewan.akraino.org/v1alpha1
kind: IpsecProposal
metadata:
  name: modern
  labels: { sdewanPurpose: branch }
spec: { encryption_algorithm: aes256, hash_algorithm: sha256, dh_group: curve25519 }
---
apiVersion: v1
kind: Secret
metadata:
  name: headoffice-keys
stringData:
  pre_shared_key: replace-this-key
---
apiVersion: batch.sdewan.akraino.org/v1alpha1
kind: IpsecSite
metadata:
  name: headoffice
  labels: { sdewanPurpose: branch }
  annotations: { sdewan.kubeloop.io/keys-from: headoffice-keys }
spec:
  remote: 203.0.113.10
  authentication_method: psk
  crypto_proposal: [modern]
  connections:
    - name: offices
      conn_type: tunnel
      mode: start
      local_subnet: 10.20.0.0/16
      remote_subnet: 10.10.0.0/16
