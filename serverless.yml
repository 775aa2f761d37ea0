# Deploys the four functions to AWS Lambda. Run `kubeloop build` first, and see docs/lambda.md.
service: kubeloop
frameworkVersion: "4"
configValidationMode: error

params:
  default:
    # Private subnets that reach Redis, and the cluster, SSM and Lambda through NAT or endpoints.
    subnetA: subnet-00000000
    subnetB: subnet-11111111
    securityGroup: sg-00000000
    # Without EKS, leave this and set KUBELOOP_KUBE_TOKEN below.
    eksCluster: my-cluster
    # Secrets stay in SSM. The functions read them at run time, so none enters the template.
    ssm: /${self:service}/${sls:stage}

provider:
  name: aws
  runtime: nodejs24.x
  architecture: arm64
  memorySize: 512
  logRetentionInDays: 30
  vpc:
    subnetIds: ["${param:subnetA}", "${param:subnetB}"]
    securityGroupIds: ["${param:securityGroup}"]
  environment:
    KUBELOOP_REDIS_URL: ssm:${param:ssm}/shared/redis-url
    KUBELOOP_DIGEST_KEY: ssm:${param:ssm}/shared/digest-key
    KUBELOOP_KUBE_SERVER: ssm:${param:ssm}/shared/kube-server
    KUBELOOP_KUBE_CA: ssm:${param:ssm}/shared/kube-ca
    KUBELOOP_EKS_CLUSTER: ${param:eksCluster}
    KUBELOOP_WORKER_FUNCTION: ${self:service}-${sls:stage}-worker

package:
  individually: true
  excludeDevDependencies: false
  patterns: ["!**"]

functions:
  admission:
    handler: bundle/admission/index.handler
    package: { patterns: [bundle/admission/**] }
    role: AdmissionRole
    timeout: 12
    environment:
      KUBELOOP_ADMISSION_SECRETS: ssm:${param:ssm}/admission/secrets
      # KUBELOOP_KUBE_TOKEN: ssm:${param:ssm}/admission/kube-token
    events:
      - httpApi: POST /{secret}/webhooks/{name}

  bridge:
    handler: bundle/bridge/index.handler
    package: { patterns: [bundle/bridge/**] }
    role: BridgeRole
    # A first list must fit in one invocation. The gateway gives up on POST /events after 30 s.
    timeout: 55
    maximumRetryAttempts: 0
    maximumEventAge: 60
    environment:
      KUBELOOP_TOKEN: ssm:${param:ssm}/token
      # KUBELOOP_KUBE_TOKEN: ssm:${param:ssm}/bridge/kube-token
    events:
      - schedule: rate(1 minute)
      - httpApi: POST /events

  worker:
    handler: bundle/worker/index.handler
    package: { patterns: [bundle/worker/**] }
    role: WorkerRole
    timeout: 900
    memorySize: 1024
    # An invocation is only a hint to drain the queues, so a late or repeated one is of no use.
    maximumRetryAttempts: 0
    maximumEventAge: 60
    environment:
      KUBELOOP_MAX_WORKERS: "8"
      # KUBELOOP_KUBE_TOKEN: ssm:${param:ssm}/worker/kube-token
    events:
      - schedule: rate(1 minute)

  dashboard:
    handler: bundle/dashboard/index.handler
    package: { patterns: [bundle/dashboard/**] }
    role: DashboardRole
    timeout: 20
    environment:
      KUBELOOP_TOKEN: ssm:${param:ssm}/token
      KUBELOOP_DASHBOARD_PATH: /dashboard
      # KUBELOOP_KUBE_TOKEN: ssm:${param:ssm}/dashboard/kube-token
    events:
      - httpApi: ANY /dashboard
      - httpApi: ANY /dashboard/{path+}

custom:
  parameter: arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${param:ssm}
  trust:
    Version: "2012-10-17"
    Statement:
      - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }
  everyFunction:
    PolicyName: run
    PolicyDocument:
      Version: "2012-10-17"
      Statement:
        - Effect: Allow
          Action: [logs:CreateLogStream, logs:PutLogEvents]
          Resource: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/${self:service}-${sls:stage}-*
        - Effect: Allow
          Action: lambda:InvokeFunction
          Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${self:service}-${sls:stage}-worker
        - Effect: Allow
          Action: ssm:GetParameters
          Resource: !Sub ${self:custom.parameter}/shared/*
        # Lambda needs these on every resource to join a VPC.
        - Effect: Allow
          Action:
            - ec2:CreateNetworkInterface
            - ec2:DeleteNetworkInterface
            - ec2:DescribeNetworkInterfaces
            - ec2:DescribeSubnets
            - ec2:AssignPrivateIpAddresses
            - ec2:UnassignPrivateIpAddresses
          Resource: "*"

# One role for each function, so that each can be given its own rights in the cluster too.
resources:
  Resources:
    AdmissionRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.trust}
        Policies:
          - ${self:custom.everyFunction}
          - PolicyName: own-secrets
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: ssm:GetParameters
                  Resource:
                    - !Sub ${self:custom.parameter}/admission/*
    BridgeRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.trust}
        Policies:
          - ${self:custom.everyFunction}
          - PolicyName: own-secrets
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: ssm:GetParameters
                  Resource:
                    - !Sub ${self:custom.parameter}/bridge/*
                    - !Sub ${self:custom.parameter}/token
    WorkerRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.trust}
        Policies:
          - ${self:custom.everyFunction}
          - PolicyName: own-secrets
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: ssm:GetParameters
                  Resource:
                    - !Sub ${self:custom.parameter}/worker/*
    DashboardRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.trust}
        Policies:
          - ${self:custom.everyFunction}
          - PolicyName: own-secrets
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: ssm:GetParameters
                  Resource:
                    - !Sub ${self:custom.parameter}/dashboard/*
                    - !Sub ${self:custom.parameter}/token
  Outputs:
    AdmissionRoleArn: { Value: !GetAtt AdmissionRole.Arn }
    BridgeRoleArn: { Value: !GetAtt BridgeRole.Arn }
    WorkerRoleArn: { Value: !GetAtt WorkerRole.Arn }
    DashboardRoleArn: { Value: !GetAtt DashboardRole.Arn }
