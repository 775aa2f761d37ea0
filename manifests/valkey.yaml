apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubeloop-valkey
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: valkey
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: valkey
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubeloop
        app.kubernetes.io/component: valkey
    spec:
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: kubeloop
              app.kubernetes.io/component: valkey
      automountServiceAccountToken: false
      containers:
        - name: valkey
          image: valkey/valkey:9.1
          command:
            - valkey-server
            - --requirepass
            - $(REDIS_PASSWORD)
            - --maxmemory
            - 512mb
            - --maxmemory-policy
            - noeviction
            - --save
            - ""
            - --dir
            - /tmp
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: redis-password
          ports:
            - name: redis
              containerPort: 6379
          readinessProbe:
            tcpSocket:
              port: redis
            periodSeconds: 2
          livenessProbe:
            tcpSocket:
              port: redis
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 768Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: kubeloop-valkey
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: valkey
spec:
  selector:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: valkey
  ports:
    - name: redis
      port: 6379
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubeloop-valkey
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: valkey
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: valkey
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: kubeloop
      ports:
        - port: 6379
          protocol: TCP
