apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: admission
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: admission
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubeloop
        app.kubernetes.io/component: admission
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
              app.kubernetes.io/component: admission
      serviceAccountName: kubeloop-admission
      volumes:
        - name: tmp
          emptyDir: {}
      containers:
        - name: admission
          image: kubeloop:latest
          args:
            - run
          envFrom:
            - configMapRef:
                name: kubeloop-settings
                optional: true
            - secretRef:
                name: kubeloop-settings
                optional: true
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: redis-password
            - name: KUBELOOP_DIGEST_KEY
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: digest-key
            - name: KUBELOOP_FUNCTIONS
              value: admission
            - name: KUBELOOP_NAME
              value: kubeloop
            - name: KUBELOOP_NAMESPACE
              value: kubeloop-system
            - name: KUBELOOP_HOST
              value: 0.0.0.0
            - name: KUBELOOP_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@kubeloop-valkey:6379
            - name: KUBELOOP_TLS_SECRET
              value: kubeloop-admission-tls
          ports:
            - name: http
              containerPort: 8080
            - name: https
              containerPort: 9443
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 3
            periodSeconds: 5
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
            limits:
              memory: 768Mi
          volumeMounts:
            - name: tmp
              mountPath: /tmp
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
---
apiVersion: v1
kind: Service
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: admission
spec:
  selector:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: admission
  ports:
    - name: https
      port: 443
      targetPort: https
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: admission
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: admission
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: admission
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: admission
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8080
          protocol: TCP
        - port: 9443
          protocol: TCP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubeloop-bridge
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: bridge
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubeloop
        app.kubernetes.io/component: bridge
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
              app.kubernetes.io/component: bridge
      serviceAccountName: kubeloop-bridge
      volumes:
        - name: tmp
          emptyDir: {}
      containers:
        - name: bridge
          image: kubeloop:latest
          args:
            - run
          envFrom:
            - configMapRef:
                name: kubeloop-settings
                optional: true
            - secretRef:
                name: kubeloop-settings
                optional: true
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: redis-password
            - name: KUBELOOP_DIGEST_KEY
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: digest-key
            - name: KUBELOOP_TOKEN
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: token
            - name: KUBELOOP_FUNCTIONS
              value: bridge
            - name: KUBELOOP_NAME
              value: kubeloop
            - name: KUBELOOP_NAMESPACE
              value: kubeloop-system
            - name: KUBELOOP_HOST
              value: 0.0.0.0
            - name: KUBELOOP_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@kubeloop-valkey:6379
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 3
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
            limits:
              memory: 768Mi
          volumeMounts:
            - name: tmp
              mountPath: /tmp
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
---
apiVersion: v1
kind: Service
metadata:
  name: kubeloop-bridge
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: bridge
spec:
  selector:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: bridge
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kubeloop-bridge
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: bridge
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubeloop-bridge
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: bridge
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: bridge
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8080
          protocol: TCP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubeloop-worker
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubeloop
        app.kubernetes.io/component: worker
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
              app.kubernetes.io/component: worker
      serviceAccountName: kubeloop-worker
      volumes:
        - name: tmp
          emptyDir: {}
      containers:
        - name: worker
          image: kubeloop:latest
          args:
            - run
          envFrom:
            - configMapRef:
                name: kubeloop-settings
                optional: true
            - secretRef:
                name: kubeloop-settings
                optional: true
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: redis-password
            - name: KUBELOOP_DIGEST_KEY
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: digest-key
            - name: KUBELOOP_FUNCTIONS
              value: worker
            - name: KUBELOOP_NAME
              value: kubeloop
            - name: KUBELOOP_NAMESPACE
              value: kubeloop-system
            - name: KUBELOOP_HOST
              value: 0.0.0.0
            - name: KUBELOOP_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@kubeloop-valkey:6379
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 3
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
            limits:
              memory: 768Mi
          volumeMounts:
            - name: tmp
              mountPath: /tmp
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kubeloop-worker
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: worker
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubeloop-worker
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: worker
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: worker
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8080
          protocol: TCP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubeloop-dashboard
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: dashboard
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: dashboard
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubeloop
        app.kubernetes.io/component: dashboard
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
              app.kubernetes.io/component: dashboard
      serviceAccountName: kubeloop-dashboard
      volumes:
        - name: tmp
          emptyDir: {}
      containers:
        - name: dashboard
          image: kubeloop:latest
          args:
            - run
          envFrom:
            - configMapRef:
                name: kubeloop-settings
                optional: true
            - secretRef:
                name: kubeloop-settings
                optional: true
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: redis-password
            - name: KUBELOOP_DIGEST_KEY
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: digest-key
            - name: KUBELOOP_TOKEN
              valueFrom:
                secretKeyRef:
                  name: kubeloop
                  key: token
            - name: KUBELOOP_FUNCTIONS
              value: dashboard
            - name: KUBELOOP_NAME
              value: kubeloop
            - name: KUBELOOP_NAMESPACE
              value: kubeloop-system
            - name: KUBELOOP_HOST
              value: 0.0.0.0
            - name: KUBELOOP_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@kubeloop-valkey:6379
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 3
            periodSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 192Mi
            limits:
              memory: 768Mi
          volumeMounts:
            - name: tmp
              mountPath: /tmp
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
---
apiVersion: v1
kind: Service
metadata:
  name: kubeloop-dashboard
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: dashboard
spec:
  selector:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: dashboard
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubeloop-dashboard
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: dashboard
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kubeloop
      app.kubernetes.io/component: dashboard
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8080
          protocol: TCP
