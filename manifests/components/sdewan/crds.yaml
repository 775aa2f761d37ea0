apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sdewanapplications.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: SdewanApplication
    plural: sdewanapplications
    singular: sdewanapplication
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                podSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                        description: A label's value.
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            description: A label's key.
                          operator:
                            type: string
                            description: Any one of In, NotIn, Exists, DoesNotExist.
                          values:
                            type: array
                            items:
                              type: string
                              description: A label's value.
                appNamespace:
                  type: string
                  description: A namespace's name.
                servicePort:
                  type: string
                  description: Ignored.
                cnfPort:
                  type: string
                  description: Ignored.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mwan3policies.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: Mwan3Policy
    plural: mwan3policies
    singular: mwan3policy
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - members
              properties:
                members:
                  type: array
                  items:
                    type: object
                    required:
                      - network
                      - metric
                      - weight
                    properties:
                      network:
                        type: string
                        description: A network's name from the CNF's nfn-network annotation.
                      metric:
                        type: integer
                      weight:
                        type: integer
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mwan3rules.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: Mwan3Rule
    plural: mwan3rules
    singular: mwan3rule
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - src_ip
                - src_port
                - dest_ip
                - dest_port
                - policy
                - proto
                - family
                - sticky
                - timeout
              properties:
                src_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_port:
                  type: string
                  description: A single port from 1 to 65535.
                dest_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dest_port:
                  type: string
                  description: A single port from 1 to 65535.
                policy:
                  type: string
                  description: A name of letters, digits and _.
                proto:
                  type: string
                  description: Any one of tcp, udp, icmp, all.
                family:
                  type: string
                  description: Any one of ipv4, ipv6, all.
                sticky:
                  type: string
                  description: Any one of 0, 1.
                timeout:
                  type: string
                  description: A whole number from 1 to 4294967295.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firewallzones.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: FirewallZone
    plural: firewallzones
    singular: firewallzone
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - network
              properties:
                name:
                  type: string
                  description: Ignored.
                masq:
                  type: string
                  description: Any one of 0, 1.
                masq_src:
                  type: array
                  items:
                    type: string
                    description: An IPv4 address with an optional prefix length and "!".
                masq_dest:
                  type: array
                  items:
                    type: string
                    description: An IPv4 address with an optional prefix length and "!".
                masq_allow_invalid:
                  type: string
                  description: Any one of 0, 1.
                mtu_fix:
                  type: string
                  description: Any one of 0, 1.
                input:
                  type: string
                  description: Any one of ACCEPT, REJECT, DROP.
                forward:
                  type: string
                  description: Any one of ACCEPT, REJECT, DROP.
                output:
                  type: string
                  description: Any one of ACCEPT, REJECT, DROP.
                family:
                  type: string
                  description: Any one of ipv4, ipv6, any.
                subnet:
                  type: array
                  items:
                    type: string
                    description: An IPv4 address with an optional prefix length.
                extra_src:
                  type: string
                  description: "A run of iptables arguments made of letters, digits, spaces and . , : / = ! + @ % _ -."
                etra_dest:
                  type: string
                  description: "A run of iptables arguments made of letters, digits, spaces and . , : / = ! + @ % _ -."
                network:
                  type: array
                  items:
                    type: string
                    description: A network's name from the CNF's nfn-network annotation.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firewallrules.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: FirewallRule
    plural: firewallrules
    singular: firewallrule
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                name:
                  type: string
                  description: Ignored.
                src:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                dest:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                family:
                  type: string
                  description: Any one of ipv4, ipv6, any.
                src_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_port:
                  type: string
                  description: A single port from 1 to 65535.
                dest_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dest_port:
                  type: string
                  description: A single port from 1 to 65535.
                src_mac:
                  type: string
                  description: A MAC address such as 02:00:00:00:00:01.
                proto:
                  type: string
                  description: Any one of tcp, udp, tcpudp, udplite, icmp, esp, ah, sctp, all.
                mark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                icmp_type:
                  type: array
                  items:
                    type: string
                    description: An ICMP type's name, such as echo-request.
                target:
                  type: string
                  description: Any one of ACCEPT, REJECT, DROP, MARK, NOTRACK.
                set_mark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                set_xmark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                extra:
                  type: string
                  description: "A run of iptables arguments made of letters, digits, spaces and . , : / = ! + @ % _ -."
              default: {}
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firewallforwardings.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: FirewallForwarding
    plural: firewallforwardings
    singular: firewallforwarding
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                name:
                  type: string
                  description: Ignored.
                src:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                dest:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                family:
                  type: string
                  description: Any one of ipv4, ipv6, any.
              default: {}
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firewallsnats.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: FirewallSNAT
    plural: firewallsnats
    singular: firewallsnat
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                name:
                  type: string
                  description: Ignored.
                src:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                dest:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                family:
                  type: string
                  description: Any one of ipv4, ipv6, any.
                src_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_port:
                  type: string
                  description: A single port from 1 to 65535.
                dest_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dest_port:
                  type: string
                  description: A single port from 1 to 65535.
                src_mac:
                  type: string
                  description: A MAC address such as 02:00:00:00:00:01.
                proto:
                  type: string
                  description: Any one of tcp, udp, tcpudp, udplite, icmp, esp, ah, sctp, all.
                mark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                src_dip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_dport:
                  type: string
                  description: A single port from 1 to 65535.
                target:
                  type: string
                  description: Ignored.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firewalldnats.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: FirewallDNAT
    plural: firewalldnats
    singular: firewalldnat
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                name:
                  type: string
                  description: Ignored.
                src:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                dest:
                  type: string
                  description: A zone's name, which has at most 11 characters.
                family:
                  type: string
                  description: Any one of ipv4, ipv6, any.
                src_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_port:
                  type: string
                  description: A single port from 1 to 65535.
                dest_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dest_port:
                  type: string
                  description: A single port from 1 to 65535.
                src_mac:
                  type: string
                  description: A MAC address such as 02:00:00:00:00:01.
                proto:
                  type: string
                  description: Any one of tcp, udp, tcpudp, udplite, icmp, esp, ah, sctp, all.
                mark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                src_dip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_dport:
                  type: string
                  description: A single port from 1 to 65535.
                target:
                  type: string
                  description: Ignored.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ipsecproposals.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: IpsecProposal
    plural: ipsecproposals
    singular: ipsecproposal
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - encryption_algorithm
                - hash_algorithm
                - dh_group
              properties:
                name:
                  type: string
                  description: Ignored.
                encryption_algorithm:
                  type: string
                  description: A strongSwan cipher that the CNF knows, such as aes256 or aes128gcm16.
                hash_algorithm:
                  type: string
                  description: A strongSwan hash that the CNF knows, such as sha256.
                dh_group:
                  type: string
                  description: A Diffie-Hellman group that the CNF knows, such as modp3072 or curve25519.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ipsechosts.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: IpsecHost
    plural: ipsechosts
    singular: ipsechost
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - remote
                - authentication_method
                - crypto_proposal
                - connections
              properties:
                name:
                  type: string
                  description: Ignored.
                type:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                local_identifier:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                remote_identifier:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                force_crypto_proposal:
                  type: string
                  description: Any one of 0, 1.
                pre_shared_key:
                  type: string
                  description: A key without double quotes, backticks, $( or ${.
                local_public_cert:
                  type: string
                  description: A PEM file in base64 on one line, or several joined by ___.
                local_private_cert:
                  type: string
                  description: A PEM file in base64 on one line, or several joined by ___.
                shared_ca:
                  type: string
                  description: A PEM file in base64 on one line, or several joined by ___.
                remote:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                authentication_method:
                  type: string
                  description: Any one of psk, pubkey.
                crypto_proposal:
                  type: array
                  items:
                    type: string
                    description: A name of letters, digits and _.
                connections:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - conn_type
                      - mode
                    properties:
                      local_updown:
                        type: string
                        description: An absolute path.
                      local_firewall:
                        type: string
                        description: Any one of yes, no.
                      remote_subnet:
                        type: string
                        description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                      remote_sourceip:
                        type: string
                        description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                      remote_updown:
                        type: string
                        description: An absolute path.
                      remote_firewall:
                        type: string
                        description: Any one of yes, no.
                      crypto_proposal:
                        type: array
                        items:
                          type: string
                          description: A name of letters, digits and _.
                      mark:
                        type: string
                        description: A decimal or hexadecimal value or %unique, with an optional /mask.
                      if_id:
                        type: string
                        description: Ignored.
                      name:
                        type: string
                        description: A name of letters, digits and _.
                      conn_type:
                        type: string
                        description: Any one of tunnel, transport.
                      mode:
                        type: string
                        description: Any one of start, add, route.
                      local_sourceip:
                        type: string
                        description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ipsecsites.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: IpsecSite
    plural: ipsecsites
    singular: ipsecsite
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - remote
                - authentication_method
                - crypto_proposal
                - connections
              properties:
                name:
                  type: string
                  description: Ignored.
                type:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                local_identifier:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                remote_identifier:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                force_crypto_proposal:
                  type: string
                  description: Any one of 0, 1.
                pre_shared_key:
                  type: string
                  description: A key without double quotes, backticks, $( or ${.
                local_public_cert:
                  type: string
                  description: A PEM file in base64 on one line, or several joined by ___.
                local_private_cert:
                  type: string
                  description: A PEM file in base64 on one line, or several joined by ___.
                shared_ca:
                  type: string
                  description: A PEM file in base64 on one line, or several joined by ___.
                remote:
                  type: string
                  description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                authentication_method:
                  type: string
                  description: Any one of psk, pubkey.
                crypto_proposal:
                  type: array
                  items:
                    type: string
                    description: A name of letters, digits and _.
                connections:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - conn_type
                      - mode
                      - local_subnet
                    properties:
                      local_updown:
                        type: string
                        description: An absolute path.
                      local_firewall:
                        type: string
                        description: Any one of yes, no.
                      remote_subnet:
                        type: string
                        description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                      remote_sourceip:
                        type: string
                        description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
                      remote_updown:
                        type: string
                        description: An absolute path.
                      remote_firewall:
                        type: string
                        description: Any one of yes, no.
                      crypto_proposal:
                        type: array
                        items:
                          type: string
                          description: A name of letters, digits and _.
                      mark:
                        type: string
                        description: A decimal or hexadecimal value or %unique, with an optional /mask.
                      if_id:
                        type: string
                        description: Ignored.
                      name:
                        type: string
                        description: A name of letters, digits and _.
                      conn_type:
                        type: string
                        description: Any one of tunnel, transport.
                      mode:
                        type: string
                        description: Any one of start, add, route.
                      local_subnet:
                        type: string
                        description: "A run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -."
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkfirewallrules.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: NetworkFirewallRule
    plural: networkfirewallrules
    singular: networkfirewallrule
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                name:
                  type: string
                  description: Ignored.
                src:
                  type: string
                  description: "An interface name of up to 15 letters, digits, _, . and -, #default or #<address>."
                dest:
                  type: string
                  description: "An interface name of up to 15 letters, digits, _, . and -, #default or #<address>."
                family:
                  type: string
                  description: Any one of ipv4, ipv6, any.
                src_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_port:
                  type: string
                  description: A single port from 1 to 65535.
                dest_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dest_port:
                  type: string
                  description: A single port from 1 to 65535.
                src_mac:
                  type: string
                  description: A MAC address such as 02:00:00:00:00:01.
                proto:
                  type: string
                  description: Any one of tcp, udp, tcpudp, udplite, icmp, esp, ah, sctp, all.
                mark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                icmp_type:
                  type: array
                  items:
                    type: string
                    description: An ICMP type's name, such as echo-request.
                target:
                  type: string
                  description: Any one of ACCEPT, REJECT, DROP, MARK, NOTRACK.
                set_mark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                set_xmark:
                  type: string
                  description: A decimal or hexadecimal value with an optional /mask.
                extra:
                  type: string
                  description: "A run of iptables arguments made of letters, digits, spaces and . , : / = ! + @ % _ -."
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnfnats.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFNAT
    plural: cnfnats
    singular: cnfnat
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                src_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_port:
                  type: string
                  description: A single port from 1 to 65535.
                dest_ip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dest_port:
                  type: string
                  description: A single port from 1 to 65535.
                src_dip:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                src_dport:
                  type: string
                  description: A single port from 1 to 65535.
                name:
                  type: string
                  description: Ignored.
                src:
                  type: string
                  description: "An interface name of up to 15 letters, digits, _, . and -, #default or #source."
                dest:
                  type: string
                  description: "An interface name of up to 15 letters, digits, _, . and -, #default or #source."
                proto:
                  type: string
                  description: Any one of tcp, udp, tcpudp, udplite, icmp, esp, ah, sctp, all.
                target:
                  type: string
                  description: Any one of DNAT, SNAT, MASQUERADE.
                index:
                  type: string
                  description: A position in the chain, or 0 to append.
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnfroutes.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFRoute
    plural: cnfroutes
    singular: cnfroute
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                dst:
                  type: string
                  description: An IPv4 address with an optional prefix length, or default.
                gw:
                  type: string
                  description: An IPv4 address.
                dev:
                  type: string
                  description: "An interface name of up to 15 letters, digits, _, . and -, #default or #<address>."
                table:
                  type: string
                  enum:
                    - default
                    - cnf
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnfrouterules.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFRouteRule
    plural: cnfrouterules
    singular: cnfrouterule
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                src:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                dst:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                prio:
                  type: string
                  description: A whole number from 1 to 4294967295.
                fwmark:
                  type: string
                  description: A hexadecimal mark from 0x0 to 0xffffffff.
                table:
                  type: string
                  description: A table's number, main, local or default.
                not:
                  type: boolean
              default: {}
            status:
              type: object
              properties:
                state:
                  type: string
                message:
                  type: string
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnfservices.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFService
    plural: cnfservices
    singular: cnfservice
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                fullname:
                  type: string
                  description: A DNS name or an IPv4 address.
                port:
                  type: string
                  description: A single port from 1 to 65535.
                dport:
                  type: string
                  description: A single port from 1 to 65535.
                cidr:
                  type: string
                  description: Ignored.
            status:
              type: object
              properties:
                sip:
                  type: string
                port:
                  type: string
                dport:
                  type: string
                message:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnflocalservices.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFLocalService
    plural: cnflocalservices
    singular: cnflocalservice
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                localservice:
                  type: string
                  description: A DNS name or an IPv4 address.
                localport:
                  type: string
                  description: A single port from 1 to 65535.
                remoteservice:
                  type: string
                  description: A DNS name or an IPv4 address.
                remoteport:
                  type: string
                  description: A single port from 1 to 65535.
            status:
              type: object
              properties:
                localip:
                  type: string
                localport:
                  type: string
                remoteips:
                  type: array
                  items:
                    type: string
                remoteport:
                  type: string
                message:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnfhubsites.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFHubSite
    plural: cnfhubsites
    singular: cnfhubsite
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: CNF
          jsonPath: .metadata.labels.sdewanPurpose
        - type: string
          name: Message
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                type:
                  type: string
                  description: Any one of Hub, Device.
                site:
                  type: string
                  description: A DNS name or an IPv4 address.
                subnet:
                  type: string
                  description: An IPv4 address with an optional prefix length.
                hubip:
                  type: string
                  description: An IPv4 address.
                devicepip:
                  type: string
                  description: An IPv4 address.
            status:
              type: object
              properties:
                type:
                  type: string
                remoteips:
                  type: array
                  items:
                    type: string
                subnet:
                  type: string
                hubip:
                  type: string
                devicepip:
                  type: string
                message:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cnfstatuses.batch.sdewan.akraino.org
spec:
  group: batch.sdewan.akraino.org
  scope: Namespaced
  names:
    kind: CNFStatus
    plural: cnfstatuses
    singular: cnfstatus
    categories:
      - sdewan
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties: {}
              default: {}
            status:
              type: object
              properties:
                appliedGeneration:
                  type: integer
                  format: int64
                appliedTime:
                  type: string
                  format: date-time
                information:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      namespace:
                        type: string
                      node:
                        type: string
                      purpose:
                        type: string
                      ip:
                        type: string
                      status:
                        type: string
                      name:
                        type: string
